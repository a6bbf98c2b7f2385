# From the folder of your config:
#   docker compose -f CHECKOUT/docker/compose.yaml run --rm moses-ext run config.yaml
#   MOSES_ROOT=~/mosesdecoder docker compose -f ... run --rm with-moses run config.yaml
services:
  moses-ext:
    image: moses-ext
    build:
      context: ..
      dockerfile: docker/Dockerfile
    init: true
    volumes:
      - ${PWD}:/data
  with-moses:
    extends: moses-ext
    environment:
      MOSES_ROOT: /opt/moses
    volumes:
      - ${MOSES_ROOT:-/opt/moses}:/opt/moses:ro
