// The pages of the reference that are made from the product itself.
import { readFileSync } from 'node:fs';
import { analysisRunSchema, analysisTemplateSchema, clusterAnalysisTemplateSchema } from '../../src/api/analysis.ts';
import { experimentSchema } from '../../src/api/experiment.ts';
import { ROLLOUT, ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { policySchema } from '../../src/api/policy.ts';
import { rolloutSchema } from '../../src/api/rollout.ts';
import { structuralSchema } from '../../src/api/schema/structural.ts';
import { createProgram } from '../../src/cli/program.ts';
import { processTerminal } from '../../src/cli/terminal/terminal.ts';
import { RULES } from '../../src/lint/rules.ts';
import { chartValuesPage } from './chart-values.ts';
import { commandsPage } from './commands.ts';
import { fieldsPage } from './fields.ts';
import { code, described, page, table } from './markdown.ts';
import { metricsPage } from './metrics.ts';

export const FOLDER = new URL('../../docs/reference/generated/', import.meta.url);

/** By their names in `FOLDER`. */
export async function pages(): Promise<Record<string, string>> {
  const chart = (name: string): string => readFileSync(new URL(`../../deploy/chart/${name}`, import.meta.url), 'utf8');
  const argo = `The apiVersion is ${code(ROLLOUT.apiVersion)}.`;
  return {
    'commands.md': commandsPage(createProgram(processTerminal)),
    'rollout.md': fieldsPage(
      'Rollout fields',
      { Rollout: structuralSchema(rolloutSchema) },
      `${argo} [Manifests](../manifests.md) says what is refused.`,
    ),
    'analysis.md': fieldsPage(
      'Analysis fields',
      {
        AnalysisTemplate: structuralSchema(analysisTemplateSchema),
        ClusterAnalysisTemplate: structuralSchema(clusterAnalysisTemplateSchema),
        AnalysisRun: structuralSchema(analysisRunSchema),
      },
      `${argo} [Metric providers](../providers.md) says what each provider gives as its result.`,
    ),
    'experiment.md': fieldsPage('Experiment fields', { Experiment: structuralSchema(experimentSchema) }, argo),
    'policy.md': fieldsPage(
      'RolloutPolicy fields',
      { RolloutPolicy: structuralSchema(policySchema) },
      `The apiVersion is ${code(ROLLOUT_POLICY.apiVersion)}.`,
    ),
    'lint-rules.md': lintRulesPage(),
    'chart-values.md': chartValuesPage(chart('values.yaml'), JSON.parse(chart('values.schema.json'))),
    'metrics.md': await metricsPage(),
  };
}

function lintRulesPage(): string {
  const rules = (severity: string): string =>
    table(
      ['Rule', 'What it finds'],
      Object.entries(RULES)
        .filter(([, [own]]) => own === severity)
        .map(([name, [, text]]) => [code(name), described(name, text)]),
    );
  return page('Lint rules', 'src/lint/rules.ts', [
    'Each finding of `serin lint` names one of these rules, and `--ignore` takes the same names.',
    '## Errors',
    rules('error'),
    '## Warnings',
    rules('warning'),
  ]);
}
