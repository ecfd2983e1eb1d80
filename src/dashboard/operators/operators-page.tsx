"use client";

import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Operator } from "@/contract/admin";
import { useSession } from "../data/session";
import { trpc } from "../data/trpc";
import { Badge } from "../ui/badge";
import { type Column, DataTable } from "../ui/data-table";
import { Ask } from "../ui/dialog";
import { Field } from "../ui/form";
import { Page } from "../ui/page";
import { announcing } from "../ui/states";

const PASSWORD_HINT = "At least 8 characters.";

function AddOperator(): ReactNode {
  const create = trpc.admin.createOperator.useMutation();
  return (
    <Ask
      button={
        <>
          <Plus /> Add operator
        </>
      }
      variant="primary"
      title="Add an operator"
      description="They can see and change every project."
      action="Add"
      values={{ username: "", password: "" }}
      onSubmit={(values) => create.mutateAsync(values)}
    >
      <Field name="username" label="Username" autoComplete="off" required />
      <Field
        name="password"
        label="Password"
        type="password"
        autoComplete="new-password"
        hint={PASSWORD_HINT}
        required
      />
    </Ask>
  );
}

function ChangePassword(): ReactNode {
  const change = trpc.admin.changePassword.useMutation({
    onSuccess: announcing("Your password is changed.").onSuccess,
  });
  return (
    <Ask
      button="Change password"
      size="small"
      title="Change your password"
      description="This ends all your other sign-ins."
      action="Change"
      values={{ currentPassword: "", newPassword: "" }}
      onSubmit={(values) => change.mutateAsync(values)}
    >
      <Field name="currentPassword" label="Current password" type="password" autoComplete="current-password" required />
      <Field
        name="newPassword"
        label="New password"
        type="password"
        autoComplete="new-password"
        hint={PASSWORD_HINT}
        required
      />
    </Ask>
  );
}

function RemoveOperator({ id, username }: Operator): ReactNode {
  const remove = trpc.admin.removeOperator.useMutation();
  return (
    <Ask
      button="Remove"
      size="small"
      variant="outline"
      isDangerous
      title={`Remove ${username}?`}
      description="They are signed out at once. The API keys that they made go on working."
      action="Remove"
      onSubmit={() => remove.mutateAsync({ operatorId: id })}
    />
  );
}

export function OperatorsPage(): ReactNode {
  const { user } = useSession();
  const operators = trpc.admin.listOperators.useQuery();
  const columns: Column<Operator>[] = [
    {
      header: "Username",
      cell: ({ id, username }) => (
        <span className="wrap-anywhere font-medium">
          {username} {id === user.id && <Badge>You</Badge>}
        </span>
      ),
    },
    {
      header: "Actions",
      cell: (row) => (row.id === user.id ? <ChangePassword /> : <RemoveOperator {...row} />),
      isRight: true,
    },
  ];
  return (
    <Page title="Operators" description="The people who can sign in to this server." actions={<AddOperator />}>
      <DataTable
        label="Operators"
        query={operators}
        page={(data) => ({ rows: data.operators })}
        columns={columns}
        idOf={({ id }) => id}
        empty={null}
      />
    </Page>
  );
}
