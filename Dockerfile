FROM node:24-slim

RUN install -d -o node -g node /app /data
USER node
WORKDIR /app

COPY --chown=node:node package.json package-lock.json .npmrc ./
RUN npm ci --omit=dev && npm cache clean --force

# The build holds a key for server actions, so build the image yourself and do not publish it.
COPY --chown=node:node . .
RUN node bin/soda.js build

ENV HOST=0.0.0.0 PORT=3004 DATA_DIR=/data/database MODEL_CACHE_DIR=/data/models
VOLUME /data
EXPOSE 3004
HEALTHCHECK --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/health`).then((reply) => process.exit(reply.ok ? 0 : 1))"]

ENTRYPOINT ["node", "bin/soda.js"]
CMD ["start"]
