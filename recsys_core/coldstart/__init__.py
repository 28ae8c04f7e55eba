"""What a new person, or a new item, is offered, and how well that works."""
