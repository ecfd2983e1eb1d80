import { forceCollide, forceLink, forceManyBody, forceSimulation, type SimulationNodeDatum } from "d3-force";
import type { Neighbourhood } from "@/contract/fact-reads";
import { USER } from "@/contract/facts";

export interface GraphNode extends SimulationNodeDatum {
  /** An entity's id, `user`, or for an object that is no entity, its fact's id. */
  id: string;
  name: string;
  isEntity: boolean;
  /** In percent of the picture. */
  x: number;
  y: number;
}

export interface Edge {
  source: GraphNode;
  target: GraphNode;
  predicates: string[];
  /** Whether any of its facts has not been superseded. */
  stands: boolean;
}

const LINK_LENGTH = 100;
const TICKS = 200;
/** How far from the middle a node may be, in percent. The rest is room for its name. */
const REACH = { x: 36, y: 42 };

export function layOut({ links }: Neighbourhood, centreId: string): { nodes: GraphNode[]; edges: Edge[] } {
  const byId = new Map<string, GraphNode>();
  function nodeOf(entityId: string | null, name: string, factId: string): GraphNode {
    const id = entityId ?? (name === USER ? USER : factId);
    const fixed = id === centreId ? { fx: 0, fy: 0 } : {};
    const node = byId.get(id) ?? { id, name, isEntity: id !== factId, x: Number.NaN, y: Number.NaN, ...fixed };
    byId.set(id, node);
    return node;
  }
  const byEnds = new Map<string, Edge>();
  for (const { fact, subjectEntityId, objectEntityId } of links) {
    const source = nodeOf(subjectEntityId, fact.subject, fact.factId);
    const target = nodeOf(objectEntityId, fact.object, fact.factId);
    const edge = byEnds.get(`${source.id} ${target.id}`) ?? { source, target, predicates: [], stands: false };
    edge.predicates.push(fact.predicate);
    edge.stands ||= fact.invalidAt === null;
    byEnds.set(`${source.id} ${target.id}`, edge);
  }
  const [nodes, edges] = [[...byId.values()], [...byEnds.values()]];
  forceSimulation(nodes)
    .force("link", forceLink(edges).distance(LINK_LENGTH))
    .force("apart", forceManyBody().strength(-400))
    .force("clear", forceCollide(LINK_LENGTH / 4))
    .stop()
    .tick(TICKS);
  const radius = Math.max(1, ...nodes.map(({ x, y }) => Math.hypot(x, y)));
  for (const node of nodes) {
    node.x = 50 + (node.x / radius) * REACH.x;
    node.y = 50 + (node.y / radius) * REACH.y;
  }
  return { nodes, edges };
}
