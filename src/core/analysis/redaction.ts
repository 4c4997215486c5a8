// Keeps secrets out of text that is stored or logged. Servers and libraries echo requests, in whatever encoding they had.

export const MASK = '*****';
/** A shorter piece gives little away, and is too likely to be something else. */
const SHORTEST_FRAGMENT = 4;

/** A function that masks each of the secrets wherever it appears. */
export function redactor(secrets: Iterable<string>): (text: string) => string {
  const forms = [...new Set([...secrets].flatMap(formsOf))].sort((a, b) => b.length - a.length);
  return (text) => forms.reduce((rest, form) => maskCutOff(rest.replaceAll(form, MASK), form), text);
}

/** A header drops a last newline, a message puts its quotations on one line, and a URL's host is put in lower case. */
function formsOf(secret: string): string[] {
  if (secret.trim() === '') return [];
  return [secret, secret.trim(), secret.trim().replace(/\s+/g, ' ')].flatMap((text) => {
    const json = JSON.stringify(text).slice(1, -1);
    const goJson = json.replace(/[<>&]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
    return [text, text.toLowerCase(), json, goJson, ...urlForms(text), ...base64Forms(text)];
  });
}

function urlForms(text: string): string[] {
  const wellFormed = Buffer.from(text).toString();
  const inQuery = Object.assign(new URL('http://host'), { search: `?${text}` }).search.slice(1);
  const inPath = Object.assign(new URL('http://host'), { pathname: `/_${text}_` }).pathname.slice(2, -1);
  const inForm = new URLSearchParams({ '': text }).toString().slice(1);
  return [encodeURIComponent(wellFormed), inQuery, inPath, inForm].filter((form) => form.length >= text.length);
}

/** Inside longer text, as in `user:password`, the letters depend on the offset, and those at each end on the neighbours. */
function base64Forms(text: string): string[] {
  const bytes = Buffer.from(text);
  return (['base64', 'base64url'] as const).flatMap((encoding) => {
    const inner = [0, 1, 2].map((offset) =>
      Buffer.concat([Buffer.alloc(offset), bytes])
        .toString(encoding)
        .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
    );
    return [bytes.toString(encoding), ...inner.filter((form) => form.length >= SHORTEST_FRAGMENT)];
  });
}

/** A message that quotes only the start of something may have cut a secret in two. */
function maskCutOff(text: string, form: string): string {
  const head = form.slice(0, SHORTEST_FRAGMENT);
  const pieces = text.split(/(…|\.{3})/);
  const masked = pieces.map((piece, i) => {
    if (i === pieces.length - 1) return piece;
    let at = piece.indexOf(head, piece.length - form.length);
    while (at >= 0 && !form.startsWith(piece.slice(at))) at = piece.indexOf(head, at + 1);
    return at < 0 ? piece : piece.slice(0, at) + MASK;
  });
  return masked.join('');
}
