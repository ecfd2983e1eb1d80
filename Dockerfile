FROM node:24-slim

WORKDIR /app

COPY package.json package-lock.json .npmrc ./
RUN npm ci --omit=dev && npm cache clean --force

# The build holds a key for server actions, so build the image yourself and do not publish it.
# To serve under a subpath, pass --build-arg AUTH_URL=https://example.com/soda.
ARG AUTH_URL
COPY . .
# Any user can read the app and write /data, and none needs to write anywhere else.
RUN node bin/soda.js build \
  && find . -path ./node_modules -prune -o -exec chmod a+rX {} + \
  && install -d -m 1777 /data

ENV HOST=0.0.0.0 PORT=3004 DATA_DIR=/data/database MODEL_CACHE_DIR=/data/models TMPDIR=/data
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 3004
HEALTHCHECK --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/health`).then((reply) => process.exit(reply.ok ? 0 : 1))"]

ENTRYPOINT ["node", "bin/soda.js"]
CMD ["start"]
