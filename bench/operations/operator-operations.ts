import { SEARCH_KINDS } from "@/contract/inspect/search";
import type { Input } from "./interfaces";
import { CHAT_LINE, newLine, newName } from "./invent";
import { addedFact, firstOf } from "./memory-operations";
import { calling, type Operation, SEARCH, WHOLE } from "./operation";
import { addedWebhook, DATASET as dataset, PASSWORD, type Site } from "./site";

const inProject = ({ projectId }: Site): Input => ({ projectId });
const inThread = ({ threadId }: Site): Input => ({ threadId });
const newDomain = (): Input => ({ domain: `${crypto.randomUUID()}.example` });
const newOperator = (): Input => ({ username: newName("operator"), password: PASSWORD });

async function addedOperator({ trpc }: Site): Promise<Input> {
  return { operatorId: (await trpc("admin.createOperator", newOperator())).id };
}

async function aRecall(site: Site): Promise<Input> {
  return { dataset, recallId: (await firstOf(site, "admin.listRecalls", "recalls", { dataset })).recallId };
}

/** As an operator of its own, since it ends sign-ins. */
function asNewOperator(procedure: string, input: Input): Operation {
  return {
    procedure,
    growth: "flat",
    async ready({ trpc }) {
      const credentials = newOperator();
      await trpc("admin.createOperator", credentials);
      const { token } = await trpc("admin.signIn", credentials);
      return (call, name) => call(name, input, token);
    },
  };
}

function searching(kind: string): Operation {
  const input = { dataset, kind, q: "said nowhere" };
  return calling("admin.searchDataset", () => input, { ...WHOLE, variant: kind });
}

export const operatorOperations: Operation[] = [
  calling("admin.me"),
  calling("admin.listOperators"),
  calling("admin.listProjects"),
  calling("admin.getSettings", inProject),
  calling("admin.listApiKeys", inProject),
  calling("admin.listRecalls", () => ({ dataset, limit: 2 })),
  calling("admin.getRecall", aRecall),
  calling("admin.explainRecall", aRecall, SEARCH),
  calling("admin.readItems", async ({ trpc }) => ({
    ids: (await trpc("listFacts", { dataset, limit: 20 })).facts.map(({ factId }: Input) => factId),
  })),
  calling("admin.browseFacts", () => ({ dataset, show: "current" })),
  calling("admin.browseFacts", () => ({ dataset, show: "all", q: "nowhere" }), { ...SEARCH, variant: "by words" }),
  calling("admin.getEntity", async (site) => ({
    dataset,
    entityId: (await firstOf(site, "browseEntities", "entities", { dataset })).entityId,
  })),
  ...SEARCH_KINDS.map(searching),
  calling("admin.getTimeline", () => ({ dataset })),
  calling("admin.getMessageContext", async (site) => {
    const { messages } = await site.trpc("listMessages", inThread(site));
    return { messageId: messages[0].messageId };
  }),
  calling("admin.previewPrompt", inThread),
  calling("admin.listCheckpoints", (site) => ({ ...inThread(site), limit: 1 })),
  calling("admin.getPipeline", undefined, SEARCH),
  calling("admin.listRuns", () => ({ limit: 5 })),
  calling("admin.listWaiting", () => ({ limit: 5 })),
  calling("admin.getUsage", () => ({ days: 30 }), SEARCH),
  calling("admin.chat", () => ({ dataset, context: "", messages: [{ role: "user", text: CHAT_LINE }] })),
  calling("admin.retryFailed"),
  calling("admin.retryDelayed"),
  calling("admin.checkServer"),
  calling("admin.signIn", () => ({ username: "admin", password: PASSWORD })),
  asNewOperator("admin.signOut", {}),
  asNewOperator("admin.changePassword", { currentPassword: PASSWORD, newPassword: `${PASSWORD}!` }),
  calling("admin.createOperator", newOperator),
  calling("admin.updateOperator", async (site) => ({ ...(await addedOperator(site)), role: "viewer" })),
  calling("admin.resetPassword", addedOperator),
  calling("admin.removeOperator", addedOperator),
  calling("admin.listDomains"),
  calling("admin.allowDomain", newDomain),
  calling("admin.removeDomain", async ({ trpc }) => ({
    domain: (await trpc("admin.allowDomain", newDomain())).domain,
  })),
  calling("admin.listAudit", (site) => ({ ...inProject(site), limit: 5 })),
  calling("admin.listAllAudit", () => ({ limit: 5 })),
  calling("admin.deleteProject", async ({ trpc }) => ({
    projectId: (await trpc("admin.createProject", { name: newName("Project") })).id,
  })),
  calling("admin.createProject", () => ({ name: newName("Project") })),
  calling("admin.renameProject", (site) => ({ ...inProject(site), name: newName("Project") })),
  calling("admin.updateSettings", (site) => ({ ...inProject(site), semantic: { factsInContext: 8 } })),
  calling("admin.createApiKey", inProject),
  calling("admin.revokeApiKey", async (site) => ({
    ...inProject(site),
    keyId: (await site.trpc("admin.createApiKey", inProject(site))).id,
  })),
  calling("admin.addSampleData"),
  calling("admin.listWebhooks", ({ webhook }) => ({ projectId: webhook.projectId })),
  calling("admin.listWebhookDeliveries", ({ webhook }) => ({ ...webhook, limit: 2 })),
  calling("admin.retryWebhookDeliveries", ({ webhook }) => webhook),
  calling("admin.updateWebhook", ({ webhook }) => ({ ...webhook, enabled: true })),
  calling("admin.rotateWebhookSecret", ({ webhook }) => webhook),
  calling("admin.testWebhook", ({ webhook }) => webhook),
  calling("admin.createWebhook", async ({ trpc, receiverUrl }) => ({
    projectId: (await trpc("admin.createProject", { name: newName("Project") })).id,
    url: receiverUrl,
  })),
  calling("admin.deleteWebhook", ({ trpc, receiverUrl }) => addedWebhook(trpc, receiverUrl)),
];

export const operatorErasures: Operation[] = [
  calling(
    "admin.deleteMatchingFacts",
    async (site) => {
      const q = `${newName("thing")}x`;
      await addedFact(site, { object: q });
      return { dataset, show: "current", q };
    },
    SEARCH,
  ),
  calling("admin.withholdWords", async (site) => {
    const text = newLine();
    const { messageId } = await site.trpc("addMessage", { ...inThread(site), role: "user", content: text });
    return { dataset, messageId, text };
  }),
];
