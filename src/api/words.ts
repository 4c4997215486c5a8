// Numbers as people read them. It imports nothing, so that a web page can use it too.

/** `1 pod`, `2 pods`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** `45s`, `10m 20s`, `2d 3h`: the largest unit and the next. */
export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  const amounts = [whole / 86_400, (whole / 3600) % 24, (whole / 60) % 60, whole % 60].map(Math.floor);
  const largest = amounts.findIndex((amount) => amount > 0);
  const parts = amounts.flatMap((amount, i) => (amount > 0 && i <= largest + 1 ? [`${amount}${'dhms'[i]}`] : []));
  return parts.join(' ') || '0s';
}

/** To one decimal, but never 0% or 100% for a share that is neither. */
export function percent(value: number): string {
  if (value > 0 && value < 0.1) return '<0.1%';
  if (value < 100 && value > 99.9) return '>99.9%';
  return `${Number(value.toFixed(1))}%`;
}

const LONGEST_QUOTE = 80;

/** A user's value as it may appear in a message: escaped and short. */
export function quoted(value: string | number): string {
  const tooLong = typeof value === 'string' && value.length > LONGEST_QUOTE;
  return JSON.stringify(tooLong ? `${value.slice(0, LONGEST_QUOTE)}…` : value);
}

/** `8 of 9 available`, but `10 available, 9 wanted` while an update runs extra pods. */
export function availability(available: number, wanted: number): string {
  return available > wanted ? `${available} available, ${wanted} wanted` : `${available} of ${wanted} available`;
}

/** A phrase, as a sentence. */
export function sentenceOf(phrase: string): string {
  return phrase.replace(/^\w/, (first) => first.toUpperCase()).replace(/[^.]$/, '$&.');
}
