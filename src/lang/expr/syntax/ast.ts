import type { Span } from './error.ts';

export type Ordering = '<' | '<=' | '>' | '>=';

/** `and`, `or` and `^` are read as `&&`, `||` and `**`, and `a not in b` as `!(a in b)`. */
export type BinaryOperator =
  | Ordering
  | ('&&' | '||' | '??' | '==' | '!=' | '+' | '-' | '*' | '/' | '%' | '**' | '..')
  | ('in' | 'matches' | 'contains' | 'startsWith' | 'endsWith');

export type Shape =
  | { type: 'literal'; value: null | boolean | number | string }
  /** A variable, which may be `#`, `#index` or `#acc`. `.x` is read as `#.x`. */
  | { type: 'name'; name: string }
  | { type: 'list'; items: Node[] }
  | { type: 'map'; entries: [key: Node, value: Node][] }
  | { type: 'unary'; operator: '!' | '-' | '+'; operand: Node }
  | { type: 'binary'; operator: BinaryOperator; left: Node; right: Node }
  /** `a < b <= c` */
  | { type: 'chain'; first: Node; links: [Ordering, Node][] }
  | { type: 'conditional'; test: Node; yes: Node | undefined; no: Node }
  | { type: 'member'; object: Node; key: Node; optional: boolean }
  | { type: 'slice'; object: Node; from: Node | undefined; to: Node | undefined }
  | { type: 'method'; object: Node; name: string; args: Node[]; optional: boolean }
  /** `a | f(b)` is read as `f(a, b)`. */
  | { type: 'call'; name: string; args: Node[] }
  | { type: 'let'; name: string; value: Node; body: Node };

export type Node = Shape & Span;

export type NodeOf<T extends Node['type']> = Extract<Node, { type: T }>;

export function isOrdering(operator: string): operator is Ordering {
  return ['<', '<=', '>', '>='].includes(operator);
}

export function childrenOf(node: Node): Node[] {
  switch (node.type) {
    case 'literal':
    case 'name':
      return [];
    case 'list':
      return node.items;
    case 'map':
      return node.entries.flat();
    case 'unary':
      return [node.operand];
    case 'binary':
      return [node.left, node.right];
    case 'chain':
      return [node.first, ...node.links.map(([, operand]) => operand)];
    case 'conditional':
      return [node.test, node.yes, node.no].filter((child) => child !== undefined);
    case 'member':
      return [node.object, node.key];
    case 'slice':
      return [node.object, node.from, node.to].filter((child) => child !== undefined);
    case 'method':
      return [node.object, ...node.args];
    case 'call':
      return node.args;
    case 'let':
      return [node.value, node.body];
  }
}

/** The node and everything under it. */
export function nodesOf(node: Node): Node[] {
  return [node, ...childrenOf(node).flatMap(nodesOf)];
}
