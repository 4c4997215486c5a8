const built = process.env.SERIN_TEST_PROGRAM;

/** The arguments with which Node runs `serin`: the bundle that build.ts has made, or outside vitest the source. */
export const SERIN: string[] = built ? [built] : ['--import', 'tsx', 'src/cli/main.ts'];
