import { DEFAULT_PROFILES } from '../../../core/analysis/profiles.ts';
import { SafeError } from '../../../core/analysis/safe-error.ts';
import type { Environment } from '../../../network/proxy.ts';
import type { Tools } from '../../provider.ts';

export interface Account {
  address: string;
  apiKey: string;
  appKey: string;
}

interface SecretRef {
  name?: string | undefined;
  namespaced?: boolean | undefined;
}

const DEFAULT_ADDRESS = 'https://api.datadoghq.com';
const DEFAULT_SECRET = DEFAULT_PROFILES.datadog;

/**
 * The named Secret, or else the environment, or else the controller's Secret `datadog`. The address always comes with
 * the keys, so that nobody can have another's keys sent to a server of their own.
 */
export async function findAccount(
  { name, namespaced }: SecretRef,
  env: Environment,
  tools: Pick<Tools, 'secret' | 'conceal'>,
): Promise<Account> {
  const { DD_ADDRESS, DD_API_KEY, DD_APP_KEY } = env;
  if (!name && DD_ADDRESS !== undefined && DD_API_KEY && DD_APP_KEY) {
    return account(DD_ADDRESS, DD_API_KEY, DD_APP_KEY, tools);
  }

  const secret = await tools.secret(name || DEFAULT_SECRET, namespaced ? 'run' : 'controller');
  const { address = '', 'api-key': apiKey, 'app-key': appKey } = secret ?? {};
  if (apiKey && appKey) return account(address, apiKey, appKey, tools);
  const place = `the Secret ${name || DEFAULT_SECRET} in the ${namespaced ? 'run' : 'controller'}'s namespace`;
  const otherwise = name ? '' : ", or set the controller's DD_ADDRESS, DD_API_KEY and DD_APP_KEY";
  const fault = secret
    ? `lacks ${apiKey ? 'app-key' : 'api-key'}; add it`
    : 'is missing; create it with api-key and app-key';
  throw new SafeError(`${place} ${fault}${otherwise}`);
}

function account(address: string, apiKey: string, appKey: string, { conceal }: Pick<Tools, 'conceal'>): Account {
  for (const key of [apiKey, appKey]) conceal(key.trim());
  return { address: address.trim() || DEFAULT_ADDRESS, apiKey, appKey };
}
