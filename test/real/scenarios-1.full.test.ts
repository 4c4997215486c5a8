// This is half of each topic. scenarios-2.full.test.ts plays the other half.
import { describeScenarios } from './helpers/scenarios.ts';

describeScenarios((scenarios) => scenarios.filter((_, index) => index % 2 === 0));
