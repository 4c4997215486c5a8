import { Http, type HttpOptions } from '../../http/client.ts';
import type { Providers } from '../provider.ts';
import { compareProvider } from './compare.ts';
import { jobProvider } from './job.ts';
import { sourcesOn } from './sources.ts';

/** What the operator sets for all providers. */
export type ProviderOptions = HttpOptions;

/** The providers that `serin controller` measures with. */
export function builtInProviders(options: ProviderOptions = {}): Providers {
  const http = new Http(options);
  return { ...sourcesOn(http), compare: compareProvider(http), job: jobProvider };
}
