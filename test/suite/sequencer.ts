import { BaseSequencer, type TestSpecification } from 'vitest/node';

const LONGEST = [
  'scenarios/embedded',
  ...['dashboard', 'own-controllers', 'upgrade', 'leader', 'notifications'].map((name) => `real/${name}`),
];

const isLong = ({ moduleId }: TestSpecification) => LONGEST.some((name) => moduleId.endsWith(`/test/${name}.test.ts`));

/** In a fresh checkout vitest goes by a file's size, and would leave these short files to run last, beside an idle core. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(files);
    return [...sorted.filter(isLong), ...sorted.filter((file) => !isLong(file))];
  }
}
