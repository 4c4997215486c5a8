import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { z } from 'zod';

/** Thrown, it becomes the answer `{ "error": message }`. */
export function refusal(status: ContentfulStatusCode, message: string): HTTPException {
  return new HTTPException(status, { message });
}

/** The messages never quote the body, which may hold a token. */
export async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const body = await c.req.json().catch(() => {
    throw refusal(400, 'The body is not JSON.');
  });
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  throw refusal(400, error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`).join('; '));
}
