import { SCENARIOS_IN_PLACE } from '../scenarios/index.ts';
import { describeThird } from './helpers/scenarios.ts';

describeThird(1, SCENARIOS_IN_PLACE);
