// It imports nothing, so that the dashboard's page can use it too.

/** Kubernetes' objects call an analysis or an experiment that was cut short Successful, which a person would take for a pass. */
export function shownPhase({ phase, stopped }: { phase: string; stopped: boolean }): string {
  return stopped ? 'Stopped' : phase;
}
