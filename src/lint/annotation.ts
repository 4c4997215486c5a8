// `serin.dev/canary` as it is written. Kubernetes takes any annotation anywhere, so a slip releases every pod at once, in silence.
import { isDeepStrictEqual } from 'node:util';
import { IN_PLACE_KINDS } from '../api/kinds.ts';
import { CANARY } from '../api/labels.ts';
import { quoted } from '../api/words.ts';
import { metadataOf } from '../manifests/identity.ts';
import { ANNOTATION, isAnnotated, workloadKindOf } from '../manifests/in-place.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { annotationProblems, nameClashOf } from '../plan/in-place.ts';
import { fieldsOf } from '../plan/loose.ts';
import { respelling } from './guesses.ts';
import { type Remark, remark } from './rules.ts';
import type { Source } from './subject.ts';

const HOME = ANNOTATION.slice(0, -1);
/** The right place, and those where it is put by mistake. */
const PLACES = [
  HOME,
  ['metadata', 'labels'],
  ['metadata'],
  ['spec', 'template', ...HOME],
  ['spec', 'template', 'metadata', 'labels'],
];
const UNGUARDED = 'so updates run no steps';

/** Whether an object has the annotation, or something that was meant to be it. */
export function mentionsCanary(manifest: Manifest): boolean {
  if (workloadKindOf(manifest)) return mentionsIn(manifest).length > 0 || isBlank(manifest);
  // Charts put common annotations on every object, so only another project's kinds of the same names are looked at.
  const isNamesake = IN_PLACE_KINDS.some(({ kind }) => kind === manifest.object.kind);
  return isNamesake && CANARY in (metadataOf(manifest).annotations ?? {});
}

/** `counts` is false where a written Rollout wins over the annotation. */
export function* checkAnnotation({ manifest, catalog }: Source, counts: boolean): Generator<Remark> {
  const { kind } = manifest.object;
  if (!workloadKindOf(manifest)) {
    const cause = `has no effect here, since Serin releases only Kubernetes' own ${kind}`;
    return yield remark('ignored-annotation', ANNOTATION, `${cause}; use apiVersion apps/v1, or remove it`);
  }
  if (!isAnnotated(manifest)) return yield* checkSlips(manifest, catalog.patches.has(manifest));
  for (const each of annotationProblems(manifest)) yield { ...each, rule: 'invalid-annotation' };
  if (counts) {
    const clash = nameClashOf(manifest, catalog);
    if (clash) yield remark(clash.isCertain ? 'rollout-conflict' : 'possible-conflict', clash.path, clash.message);
    return;
  }
  const winner = catalog.rollouts.find((each) => catalog.workloadOf(each)?.manifest === manifest);
  const cause = `has no effect, since Rollout ${quoted(winner ? metadataOf(winner).name : '')} releases this ${kind} with its own strategy`;
  yield remark('ignored-annotation', ANNOTATION, `${cause}; remove it once that Rollout is in the cluster`);
}

function* checkSlips(manifest: Manifest, isPatch: boolean): Generator<Remark> {
  // In a patch, null is how an annotation is removed.
  if (isBlank(manifest) && !isPatch) {
    const cause =
      'has no value, so a tool either drops it, and updates run no steps, or sends it empty, and they are held';
    yield remark('invalid-annotation', ANNOTATION, `${cause}; give it steps, or remove it`);
  }
  for (const path of mentionsIn(manifest)) {
    const spelling = path.at(-1) === CANARY ? '' : `, spelt ${CANARY}`;
    const message = isDeepStrictEqual(path.slice(0, -1), HOME)
      ? `is not an annotation that Serin reads, ${UNGUARDED}; did you mean ${CANARY}?`
      : `is not read here, ${UNGUARDED}; it belongs under the ${manifest.object.kind}'s own metadata.annotations${spelling}`;
    yield remark('invalid-annotation', path, message);
  }
}

function mentionsIn({ object }: Manifest): string[][] {
  return PLACES.flatMap((place) => {
    const keys = Object.keys(place.reduce((fields, key) => fieldsOf(fields[key]), object));
    // A label of one's own, such as canaryMetadata gives, may well resemble it.
    const isMeant = place.at(-1) === 'annotations' ? resembles : (key: string): boolean => key === CANARY;
    return keys.filter(isMeant).map((key) => [...place, key]);
  });
}

function resembles(key: string): boolean {
  return /^serin\b.*canar/i.test(key) || respelling(key, [CANARY]) !== undefined;
}

/** A null field is absent from the object, but keeps its place in the file. */
function isBlank(manifest: Manifest): boolean {
  return !isAnnotated(manifest) && !isDeepStrictEqual(manifest.locate(ANNOTATION), manifest.locate(HOME));
}
