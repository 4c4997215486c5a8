// A router plugin: it divides requests between two Services in the routes of a Contour HTTPProxy.
const NAME = 'example/contour';
const HTTP_PROXY = { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy', plural: 'httpproxies' };
const CANARY = ['spec', 'strategy', 'canary'];

/** @type {import('serin/plugin').Router} */
export default {
  name: 'Contour',
  configPath: ['plugins', NAME],
  check: (routing, steps) => [...settingProblems(routing), ...steps.flatMap(stepProblems)],
  reads: (routing) => [refOf(routing)],
  read: (routing, lookup) => ({ splitters: [splitter(routing, lookup(refOf(routing)))], selectors: [] }),
  samples(routing) {
    const ref = refOf(routing);
    const services = [
      { name: routing.services.stable, port: 80, weight: routing.total },
      { name: routing.services.canary, port: 80, weight: 0 },
    ];
    const { apiVersion, kind } = HTTP_PROXY;
    const metadata = { name: ref.name, namespace: ref.namespace };
    return [{ ref, object: { apiVersion, kind, metadata, spec: { routes: [{ services }] } } }];
  },
};

function refOf({ rollout, config }) {
  return { kind: HTTP_PROXY, namespace: rollout.metadata.namespace, name: config.plugins[NAME]?.httpProxy };
}

function* settingProblems(routing) {
  const path = [...CANARY, 'trafficRouting', 'plugins', NAME];
  if (typeof refOf(routing).name !== 'string') yield { path, message: 'names no HTTPProxy; set httpProxy' };
  if (!routing.services.stable || !routing.services.canary)
    yield { path, message: 'needs two Services; set stableService and canaryService' };
}

/** A step that a router cannot do must be refused, or it would pass with no effect. */
function stepProblems(step, index) {
  const routes = ['setHeaderRoute', 'setMirrorRoute'].filter((field) => step[field]).map((field) => [field]);
  const weighted = (step.experiment?.templates ?? []).flatMap(({ weight }, i) =>
    weight ? [['experiment', 'templates', i, 'weight']] : [],
  );
  return [...routes, ...weighted].map((field) => ({
    path: [...CANARY, 'steps', index, ...field],
    message: `is more than ${NAME} can do; remove it`,
  }));
}

/** @returns {import('serin/plugin').Splitter} */
function splitter(routing, object) {
  const { services, total } = routing;
  const ref = refOf(routing);
  const unusable = (complaint) => new Error(`HTTPProxy "${ref.name}" ${complaint}`);
  if (!object) throw unusable(`does not exist in namespace "${ref.namespace}"; create it, or correct httpProxy`);

  const backend = (route, name) => listOf(route?.services).find((service) => service?.name === services[name]);
  const isOurs = (route) => backend(route, 'stable') && backend(route, 'canary');
  const routes = listOf(object.spec?.routes);
  const weights = routes.filter(isOurs).map((route) => {
    const [stable, canary] = ['stable', 'canary'].map((name) => backend(route, name).weight ?? 0);
    if (![stable, canary].every((weight) => Number.isInteger(weight) && weight >= 0))
      throw unusable('has a weight that is not a whole number; correct it');
    // Contour divides requests evenly when no Service has a weight.
    return stable + canary === 0 ? total / 2 : (total * canary) / (stable + canary);
  });
  if (weights.length === 0)
    throw unusable(`has no route to both "${services.stable}" and "${services.canary}"; add one`);

  const withSplit = ({ weight }) => {
    const next = structuredClone(object);
    for (const route of next.spec.routes.filter(isOurs)) {
      backend(route, 'stable').weight = total - weight;
      backend(route, 'canary').weight = weight;
    }
    return next;
  };
  return { ref, object, weights, routes: [], withSplit };
}

function listOf(value) {
  return Array.isArray(value) ? value : [];
}
