// expr-lang, the language of conditions. docs/reference/conditions.md describes it.

export { evaluate, evaluateCondition, evaluateTime } from './evaluate.ts';
export { parse } from './parse.ts';
export { childrenOf, isOrdering, type Node, nodesOf } from './syntax/ast.ts';
export { ExprError, excerpt, type Span } from './syntax/error.ts';
