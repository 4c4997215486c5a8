// GraphQL over HTTP, as New Relic and SkyWalking speak it.
import { z } from 'zod';
import { isSuccess, type Reply, type Request, read, refusal } from '../http/message.ts';
import { documentIn } from './document.ts';

const failure = z.object({ errors: z.array(z.object({ message: z.string() })).min(1) });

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
  const errors = failure.safeParse(documentIn(reply)).data?.errors.map(({ message }) => message);
  if (errors || !isSuccess(reply)) throw refusal(reply, errors?.join('; '));
  return read(reply, z.object({ data })).data;
}
