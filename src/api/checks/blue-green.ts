import type { BlueGreenStrategy } from '../rollout.ts';
import { quoted } from '../words.ts';
import { checkPodCount } from './canary.ts';
import { checkDnsLabel } from './names.ts';
import { type Problems, problem, under } from './problems.ts';

export function* checkBlueGreen(blueGreen: BlueGreenStrategy): Problems {
  const { activeService, previewService, previewReplicaCount = 0, maxUnavailable } = blueGreen;
  if (activeService) yield* under(['activeService'], checkDnsLabel(activeService));
  else yield problem(['activeService'], 'is empty; name the Service that carries live traffic');
  if (previewService) yield* under(['previewService'], checkDnsLabel(previewService));
  if (previewService && previewService === activeService) {
    yield problem(['previewService'], `is ${quoted(previewService)}, as activeService is; use two different Services`);
  }
  if (previewReplicaCount < 0)
    yield problem(['previewReplicaCount'], `is ${previewReplicaCount}, below zero; use 0 or more`);
  yield* under(['maxUnavailable'], checkPodCount(maxUnavailable));
}
