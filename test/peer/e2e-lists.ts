// The tests of Argo Rollouts' end-to-end suite that are treated apart.

/** Left out. */
export const NEED_THE_INTERNET = [
  'TestMultipleAnalysis',
  'TestAnalysisWithSecret',
  'TestAnalysisWithArgs',
  'TestBackgroundAnalysisWithArgs',
  'TestCanaryInconclusiveBackgroundAnalysis',
  'TestFixInvalidSpec',
];

/** Its manifest names the namespace. */
export const IN_DEFAULT_NAMESPACE = ['TestAPISIXCanarySetHeaderStep'];

const HASH = "expects Argo Rollouts' own pod hash";
const EVENTS = "expects Argo Rollouts' exact list of events";
const MALFORMED = 'expects a Rollout with a malformed quantity to be stored, where the CRD refuses it';
const RISE = 'expects the canary to take a rise in replicas, where Serin grows the stable first';

/** Those that Serin is known to fail, and why. */
export const EXCEPTIONS: Record<string, string> = {
  'TestCanarySuite/TestCanaryScaleDownOnAbort': HASH,
  'TestCanarySuite/TestCanaryScaleDownOnAbortNoTrafficRouting': HASH,
  'TestCanarySuite/TestCanaryDynamicStableScale': HASH,
  'TestFunctionalSuite/TestRolloutAbortRetryPromote': EVENTS,
  'TestFunctionalSuite/TestBlueGreenUpdate': EVENTS,
  'TestCanarySuite/TestRolloutScalingDuringUpdate': RISE,
  'TestCanarySuite/TestRolloutWithMaxSurgeScalingDuringUpdate': RISE,
  'TestFunctionalSuite/TestMalformedRollout': MALFORMED,
  'TestFunctionalSuite/TestMalformedRolloutEphemeralCtr': MALFORMED,
  'TestIstioSuite/TestIstioAbortUpdateDeleteAllCanaryPods':
    'may look for the scale-down delay of an abort before its traffic has moved',
};
