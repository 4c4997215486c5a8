import { SafeError } from '../core/analysis/safe-error.ts';
import type { Tools } from './provider.ts';

interface Keys<Needed> {
  needed: readonly Needed[];
  /** Those that hold a common word and no credential. Masking `us` would spoil every `status` in a value. */
  plain?: readonly string[];
}

/** An account's settings, from a Secret in the controller's namespace. They are trimmed, as files end in a line break. */
export async function readProfile<Needed extends string>(
  name: string,
  { needed, plain }: Keys<Needed>,
  tools: Pick<Tools, 'secret'>,
): Promise<Record<Needed, string> & Partial<Record<string, string>>> {
  const place = `the Secret ${name} in the controller's namespace`;
  const secret = await tools.secret(name, 'controller', plain);
  if (!secret) throw new SafeError(`${place} is missing; create it with ${needed.join(', ')}`);
  const settings = new Map(Object.entries(secret).map(([key, value]) => [key, value.trim()]));
  const lacking = needed.find((key) => !settings.get(key));
  if (lacking) throw new SafeError(`${place} lacks ${lacking}; add it`);
  return Object.fromEntries(settings) as Record<Needed, string>;
}
