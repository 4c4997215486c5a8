// The embedded cluster names a template's unknown fields as an API server does, by their place in the ReplicaSet.
import { problem } from '../api/checks/problems.ts';
import { POD_TEMPLATE } from '../api/kinds.ts';
import type { Problem } from '../api/problem.ts';

const MESSAGE =
  'is not a field that Serin knows Kubernetes to have, so the revision would not be started; ' +
  'correct it, or plan without it if your cluster is newer';

/** Those that the controller's message names, with paths that start at the object of this kind that holds the template. */
export function unknownFieldsIn(message: string, holder: unknown): Problem[] {
  const root = holder === POD_TEMPLATE.kind ? ['template'] : ['spec', 'template'];
  return [...message.matchAll(/unknown field "spec\.template\.([^"]*)"/g)].map(([, field = '']) => {
    const steps = [...field.matchAll(/\[(\d+)\]|[^.[]+/g)].map(([key, index]) => (index ? Number(index) : key));
    return problem([...root, ...steps], MESSAGE);
  });
}
