"use client";

import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ApiKey } from "@/contract/admin";
import { useSession } from "../data/session";
import { trpc } from "../data/trpc";
import { Badge } from "../ui/badge";
import { Ago, Muted } from "../ui/card";
import { Code, CodeBlock } from "../ui/code";
import { type Column, DataTable } from "../ui/data-table";
import { Ask, Dialog } from "../ui/dialog";
import { Field } from "../ui/form";
import { listIn } from "../ui/format";
import { Page } from "../ui/page";
import { Empty } from "../ui/states";

function CreateKey(): ReactNode {
  const projectId = useSession().project.id;
  const [key, setKey] = useState<string | null>(null);
  const create = trpc.admin.createApiKey.useMutation({ onSuccess: (created) => setKey(created.key), gcTime: 0 });
  return (
    <>
      <Ask
        button={
          <>
            <Plus /> New key
          </>
        }
        variant="primary"
        title="New API key"
        action="Create"
        values={{ name: "", dataset: "", shared: "", expiresAt: "", readOnly: false }}
        onSubmit={({ dataset, shared, expiresAt, ...rest }) =>
          create.mutateAsync({
            ...rest,
            projectId,
            dataset: dataset || null,
            shared: listIn(shared),
            expiresAt: expiresAt ? new Date(expiresAt).toISOString() : null,
          })
        }
      >
        <Field name="name" label="Name" placeholder="Production" required />
        <Field name="dataset" label="Dataset" hint="The one dataset that the key opens. Leave it empty for all." />
        <Field
          name="shared"
          label="Shared datasets"
          placeholder="handbook, catalog"
          hint="Others whose notes and written facts a key with one dataset may read."
        />
        <Field name="expiresAt" label="Expires" type="datetime-local" hint="Leave it empty for never." />
        <Field name="readOnly" label="Read only" type="checkbox" hint="It can recall and list, and cannot write." />
      </Ask>
      {key && (
        <Dialog
          title="Copy your key now"
          description="Soda keeps only its hash, so it is not shown again."
          onClose={() => setKey(null)}
        >
          <CodeBlock label="the API key" text={key} />
        </Dialog>
      )}
    </>
  );
}

function RevokeKey({ apiKey }: { apiKey: ApiKey }): ReactNode {
  const projectId = useSession().project.id;
  const revoke = trpc.admin.revokeApiKey.useMutation();
  return (
    <Ask
      button="Revoke"
      size="small"
      variant="outline"
      isDangerous
      title={`Revoke ${apiKey.name}?`}
      description="Every request with this key is refused from now on. This cannot be undone."
      action="Revoke"
      onSubmit={() => revoke.mutateAsync({ projectId, keyId: apiKey.id })}
    />
  );
}

function KeyState({ revokedAt, expiresAt }: ApiKey): ReactNode {
  if (revokedAt) return <Badge tone="danger">Revoked</Badge>;
  return expiresAt && Date.parse(expiresAt) <= Date.now() ? <Badge>Expired</Badge> : <Badge tone="good">Active</Badge>;
}

const columns: Column<ApiKey>[] = [
  { header: "Name", cell: ({ name }) => <span className="wrap-anywhere font-medium">{name}</span> },
  { header: "Key", cell: ({ prefix }) => <Code>{prefix}…</Code>, isExtra: true },
  { header: "Access", cell: ({ readOnly }) => (readOnly ? "Read" : "Read and write"), isExtra: true },
  {
    header: "Dataset",
    cell: ({ dataset, shared }) => (
      <>
        {dataset === null ? <Muted>All</Muted> : <Code>{dataset}</Code>}
        {shared.length > 0 && <Muted>, and reads {shared.join(", ")}</Muted>}
      </>
    ),
    isExtra: true,
  },
  { header: "Created", cell: ({ createdAt }) => <Ago time={createdAt} />, isExtra: true },
  {
    header: "Expires",
    cell: ({ expiresAt }) => (expiresAt ? <Ago time={expiresAt} /> : <Muted>Never</Muted>),
    isExtra: true,
  },
  { header: "State", cell: (key) => <KeyState {...key} /> },
  { header: "Actions", cell: (key) => !key.revokedAt && <RevokeKey apiKey={key} />, isRight: true },
];

export function KeysPage(): ReactNode {
  const keys = trpc.admin.listApiKeys.useQuery({ projectId: useSession().project.id });
  return (
    <Page
      title="API keys"
      description="A key opens this project to your app, and none of the dashboard."
      actions={<CreateKey />}
    >
      <DataTable
        label="API keys"
        query={keys}
        page={({ apiKeys }) => ({ rows: apiKeys })}
        columns={columns}
        idOf={({ id }) => id}
        empty={
          <Empty icon={KeyRound} title="No keys yet">
            Create one, and give it to your app as <Code>MEMORY_SODA_API_KEY</Code>.
          </Empty>
        }
      />
    </Page>
  );
}
