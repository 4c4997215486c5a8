// GraphQL over HTTP, as New Relic and SkyWalking speak it.

import { z } from 'zod';
import { oneOf } from '../core/analysis/safe-error.ts';
import { isSuccess, type Reply, type Request, read, refusal } from '../http/message.ts';
import { documentIn } from './document.ts';

const extensions = z.object({ errorClass: z.unknown().optional(), classification: z.unknown().optional() });
const failure = z.object({
  errors: z.array(z.object({ message: z.string(), extensions: extensions.optional().catch(undefined) })).min(1),
});

/** NerdGraph's classes of errors, and then those of graphql-java, on which SkyWalking is built. */
const ERROR_TYPES = [
  ...['TIMEOUT', 'INVALID_INPUT', 'FORBIDDEN', 'SERVER_ERROR', 'INTERNAL_SERVER_ERROR'],
  ...['InvalidSyntax', 'ValidationError', 'DataFetchingException'],
];

export function graphqlRequest(
  query: string,
  variables: object = {},
  headers: Request['headers'] = {},
): Pick<Request, 'method' | 'headers' | 'body'> {
  const json = { 'content-type': 'application/json', accept: 'application/json' };
  return { method: 'POST', headers: { ...json, ...headers }, body: JSON.stringify({ query, variables }) };
}

/** Errors come with the status 200, and may come beside some of the data, which is then not judged. */
export function dataIn<T>(reply: Reply, data: z.ZodType<T>): T {
  const errors = failure.safeParse(documentIn(reply)).data?.errors;
  if (errors || !isSuccess(reply)) {
    const { errorClass, classification } = errors?.[0]?.extensions ?? {};
    const words = errors?.map(({ message }) => message).join('; ');
    throw refusal(reply, words, '', oneOf(ERROR_TYPES, errorClass ?? classification));
  }
  return read(reply, z.object({ data })).data;
}
