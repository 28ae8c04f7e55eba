FROM python:3.12-slim

# Dependencies first, so that a change to the app does not install them again.
COPY requirements.txt /tmp/
RUN pip install --no-cache-dir -r /tmp/requirements.txt
COPY . /tmp/source
RUN pip install --no-cache-dir --no-deps /tmp/source && rm -r /tmp/source

RUN useradd --create-home recsys && install -d -o recsys /data
USER recsys
ENV RECSYS_HOME=/data NUMBA_CACHE_DIR=/data/kernels
VOLUME /data
EXPOSE 8501

HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://localhost:8501/_stcore/health')"]
ENTRYPOINT ["recsys", "app", "--no-browser", "--host", "0.0.0.0", "--port", "8501", "--allow-host", "localhost"]
