import { describeThird } from './helpers/scenarios.ts';

describeThird(3);
