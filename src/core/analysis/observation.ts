import type { Outcome } from '../../api/analysis.ts';

/** What a provider found out in one call. */
export type Observation = (
  | {
      /** The metric's conditions judge it. */
      type: 'result';
      /** What they see as `result`: JSON, in which a number may also be NaN or infinite. */
      result: unknown;
      /** How the status shows it. */
      value: string;
    }
  | {
      /** The provider is its own judge, as a Job is. */
      type: 'verdict';
      phase: Outcome;
      message?: string;
      value?: string;
      /** It settles the whole metric, whatever its count and limits. */
      final?: boolean;
    }
  | {
      /** The measurement goes on, and the provider is asked about it again. */
      type: 'pending';
      resumeAt: number;
      /** Nothing is measuring yet, as while a Job waits for a node. */
      unstarted?: boolean;
      message?: string;
    }
) & {
  /** Kept on the measurement. */
  metadata?: Record<string, string>;
  /** Merged into the metric's `metadata`, in the same write as the measurement. */
  state?: Record<string, string>;
  /** The same, for numbers that the provider worked out. They are stored unmasked, as a secret may match some digits. */
  figures?: Record<string, string>;
  /**
   * What is stored in place of the message, metadata and state if the measurement has used a secret. It must have no text
   * from a reply. Whatever is left out here is not stored then.
   */
  safe?: {
    message?: string | undefined;
    /** For a verdict whose value is more than numbers. */
    value?: string | undefined;
    metadata?: Record<string, string> | undefined;
    state?: Record<string, string> | undefined;
  };
};
