// The controller's worker thread, which does the work whose size users decide. It is an entry point of the build.

import { workerData } from 'node:worker_threads';
import { measuringWith } from '../../controllers/analysis/measure.ts';
import { notifyingWith } from '../../controllers/notifications/work.ts';
import type { AddressRules } from '../../http/guard.ts';
import { Courier } from '../../notifications/courier.ts';
import { builtInProviders } from '../../providers/built-in/index.ts';
import type { Provider } from '../../providers/provider.ts';
import { serve } from '../../runtime/threads/serve.ts';

const providers = builtInProviders(workerData as AddressRules);

serve({
  ...measuringWith(({ provider }) => providers[provider] as Provider),
  ...notifyingWith(new Courier(workerData as AddressRules)),
});
