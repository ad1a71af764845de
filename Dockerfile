FROM python:3.12-slim

RUN useradd --system --uid 10001 --create-home labelwright \
    && install --directory --owner labelwright --mode 700 /data

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source

ENV LABELWRIGHT_HOME=/data HF_HOME=/data/huggingface PYTHONUNBUFFERED=1
USER labelwright
WORKDIR /data
VOLUME /data
EXPOSE 8000

HEALTHCHECK --interval=15s --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]

ENTRYPOINT ["labelwright"]
CMD ["serve", "--host", "0.0.0.0"]
