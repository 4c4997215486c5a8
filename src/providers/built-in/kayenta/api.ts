// The four requests of Kayenta's API that a measurement needs.

import { z } from 'zod';
import { quoted } from '../../../api/words.ts';
import { SafeError } from '../../../core/analysis/safe-error.ts';
import type { HttpTools } from '../../../http/client.ts';
import { endpoint, isSuccess, jsonOf, read, refusal, serverAt } from '../../../http/message.ts';
import type { Network } from '../../source.ts';
import type { KayentaSettings } from './scopes.ts';

const TIMEOUT_MS = 15_000;
const HEADERS = { 'content-type': 'application/json', accept: 'application/json' };

const failure = z.object({ message: z.string() });
const configs = z.array(z.object({ id: z.string(), name: z.string().nullish() }));
const started = z.object({ canaryExecutionId: z.string().min(1) });
const recent = z.array(z.object({ pipelineId: z.string(), parentPipelineExecutionId: z.string().nullish() }));

const score = z.object({ score: z.number(), classificationReason: z.string().nullish() });
const details = z.object({ error: z.string().nullish(), errors: z.array(z.string()).nullish() });
const execution = z.object({
  complete: z.boolean(),
  status: z.string().nullish(),
  result: z.object({ judgeResult: z.object({ score }).nullish() }).nullish(),
  // Its shape is up to the stage that failed.
  exception: z.object({ details }).optional().catch(undefined),
});

export type Execution = z.infer<typeof execution>;

export class Kayenta {
  readonly #http: Network;
  readonly #settings: KayentaSettings;
  readonly #tools: HttpTools;

  constructor(http: Network, settings: KayentaSettings, tools: HttpTools) {
    this.#http = http;
    this.#settings = settings;
    this.#tools = tools;
  }

  /** The ID of the execution that was started under this tag, if it is among the application's latest. */
  async find(tag: string): Promise<string | undefined> {
    const { application, storageAccountName } = this.#settings;
    const executions = await this.#ask(recent, '/canary/executions', { application, storageAccountName });
    return executions.find(({ parentPipelineExecutionId }) => parentPipelineExecutionId === tag)?.pipelineId;
  }

  /** Returns the execution's ID. */
  async start(tag: string, scopes: object): Promise<string> {
    const { application, metricsAccountName, configurationAccountName, storageAccountName, threshold } = this.#settings;
    const path = `/canary/${encodeURIComponent(await this.#configId())}`;
    const accounts = { metricsAccountName, configurationAccountName, storageAccountName };
    const parameters = { application, parentPipelineExecutionId: tag, ...accounts };
    return (await this.#ask(started, path, parameters, { scopes, thresholds: threshold })).canaryExecutionId;
  }

  execution(id: string): Promise<Execution> {
    const { storageAccountName } = this.#settings;
    return this.#ask(execution, `/canary/${encodeURIComponent(id)}`, { storageAccountName });
  }

  async #configId(): Promise<string> {
    const { application, configurationAccountName, canaryConfigName } = this.#settings;
    const all = await this.#ask(configs, '/canaryConfig', { application, configurationAccountName });
    const found = all.find(({ name }) => name === canaryConfigName);
    if (found) return found.id;
    const wanted = `canary configuration ${quoted(canaryConfigName)} for the application ${quoted(application)}`;
    throw new SafeError(`Kayenta has no ${wanted}; check both names and configurationAccountName`);
  }

  async #ask<T>(schema: z.ZodType<T>, path: string, parameters: Record<string, string>, json?: object): Promise<T> {
    const { name, url } = serverAt('Kayenta', 'kayenta.address', this.#settings.address);
    const request = { method: json ? 'POST' : 'GET', headers: HEADERS, body: json && JSON.stringify(json) };
    const call = { name, url: endpoint(url, path, parameters), ...request, timeoutMs: TIMEOUT_MS };
    const reply = await this.#http.call(call, this.#tools);
    if (!isSuccess(reply)) throw refusal(reply, failure.safeParse(jsonOf(reply)).data?.message);
    return read(reply, schema);
  }
}
