// The whole set takes minutes, so `npm test` plays a part of each topic here, and all of it on the embedded cluster.
import { describeScenarios } from './helpers/scenarios.ts';

describeScenarios((scenarios) => {
  const needed = scenarios.filter(({ only, essential }) => only || essential);
  return needed.length > 0 ? needed : scenarios.slice(0, 1);
});
