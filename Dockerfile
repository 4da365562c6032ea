ARG NODE_VERSION=24

FROM node:${NODE_VERSION}-slim AS build
WORKDIR /source
COPY . .
RUN npm pack && mv onceover-*.tgz /onceover.tgz

FROM node:${NODE_VERSION}-slim
WORKDIR /app
RUN --mount=from=build,source=/onceover.tgz,target=/tmp/onceover.tgz \
  npm install --prefix /app --ignore-scripts --no-audit --no-fund /tmp/onceover.tgz \
  && npm cache clean --force \
  && install --directory --owner=node --group=node --mode=700 /data

# /app stays root's, so the server can write only to /data.
USER node
ENV PATH=/app/node_modules/.bin:$PATH HOST=0.0.0.0 PORT=3000 ONCEOVER_DATA_DIR=/data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=8s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["onceover"]
CMD ["start"]
