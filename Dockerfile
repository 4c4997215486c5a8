ARG NODE=node:26-alpine

# What it builds is JavaScript alone, and so the same for every platform.
FROM --platform=$BUILDPLATFORM ${NODE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts \
  && find node_modules -type f \( -name '*.d.ts' -o -name '*.map' \) -delete

FROM ${NODE}
# A smaller young generation saves tens of MiB.
ENV NODE_ENV=production NODE_OPTIONS=--max-semi-space-size=4
COPY LICENSE package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
RUN ln -s /app/dist/cli/main.js /usr/local/bin/serin
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 8080 8090
# V8's defaults suit a program that computes, while a controller mostly waits. NODE_OPTIONS refuses all of these flags.
# docs/install.md says what each is for, and the benchmark reads them from here.
# As in Argo Rollouts' image, a container's args are the controller's flags.
ENTRYPOINT ["node", \
  "--heap-growing-percent=30", "--no-parallel-scavenge", \
  "--no-wasm-dynamic-tiering", "--no-wasm-tier-up", \
  "--no-turbofan", "--no-maglev-inlining", "--invocation-count-for-maglev=1000", \
  "/app/dist/cli/main.js", "controller"]
