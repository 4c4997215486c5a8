# With its registry, since buildah and Podman assume none.
ARG NODE=docker.io/library/node:26-alpine

# What it builds is JavaScript alone, and so the same for every platform.
FROM --platform=$BUILDPLATFORM ${NODE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit
COPY tsconfig.json ./
COPY src src
# The .bare files are native add-ons for another runtime, which Node never loads.
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit \
  && find node_modules -type f \( -name '*.d.ts' -o -name '*.map' -o -name '*.bare' \) -delete
RUN mkdir /links && ln -s /app/dist/cli/main.js /links/serin

# Nothing is run in this stage, so it can be built for any platform without emulation.
FROM ${NODE}
# A smaller young generation saves tens of MiB.
ENV NODE_ENV=production NODE_OPTIONS=--max-semi-space-size=4
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
# In a checkout that only its owner may read, these would keep modes under which Node cannot start.
COPY --chmod=644 LICENSE package.json /app/
COPY --from=build /links/ /usr/local/bin/
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 8080 8090
# V8's defaults suit a program that computes, while a controller mostly waits. NODE_OPTIONS refuses all of these flags, and the
# benchmark reads them from here.
# - With no memory limit, the heap would grow to four times what is live before it is collected.
# - The young generation is too small to be worth waking other threads for.
# - Optimising the HTTP parser, which is WebAssembly, takes more memory than it is worth.
# - The smaller of V8's two optimising compilers is enough. Before Node 24, --no-turbofan may leave none.
# - Each thread that compiles keeps the memory of its largest job, so only the main one does.
# As in Argo Rollouts' image, a container's args are the controller's flags.
ENTRYPOINT ["node", \
  "--heap-growing-percent=30", "--no-parallel-scavenge", \
  "--no-wasm-dynamic-tiering", "--no-wasm-tier-up", \
  "--no-turbofan", "--no-concurrent-recompilation", \
  "/app/dist/cli/main.js", "controller"]
