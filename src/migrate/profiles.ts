// The Secrets in the controller's namespace that metrics name, and that Serin uses only if they have a label.
import type { Kind } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { filled, literalValues } from '../core/analysis/arguments.ts';
import { checkTemplateShape, type TemplateSpec } from '../core/analysis/check.ts';
import { profileLabel, profileNamedBy } from '../core/analysis/profiles.ts';
import type { ProfileReport } from './report.ts';

/** From templates and runs. No Secret is read, so one that has its label already is listed too. */
export function profilesOf(users: [Kind, KubeObject[]][]): ProfileReport[] {
  const profiles = new Map<string, ProfileReport>();
  for (const [kind, objects] of users) {
    for (const object of objects) {
      const { namespace, name } = object.metadata;
      const user = `${kind.kind} ${namespace ? `${namespace}/` : ''}${name}`;
      for (const { secret, label } of labelsNeededBy(object)) {
        const profile = profiles.get(`${secret} ${label}`) ?? { secret, label, usedBy: [] };
        if (!profile.usedBy.includes(user)) profile.usedBy.push(user);
        profiles.set(`${secret} ${label}`, profile);
      }
    }
  }
  return [...profiles.values()];
}

/** An argument that has no default stays in the name as it was written. */
function labelsNeededBy({ spec }: KubeObject): Omit<ProfileReport, 'usedBy'>[] {
  if (checkTemplateShape(spec).length > 0) return [];
  const { metrics = [], args } = spec as TemplateSpec;
  return metrics.flatMap((metric) => {
    const profile = profileNamedBy(metric);
    if (!profile) return [];
    const secret = filled(profile.secret, literalValues(args));
    const label = profileLabel(profile.provider, secret);
    return label ? { secret, label: `${label}=true` } : [];
  });
}
