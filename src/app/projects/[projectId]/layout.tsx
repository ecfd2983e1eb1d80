import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { Shell } from "@/dashboard/shell/shell";
import { submitSignOut } from "@/server/auth-actions";
import { serverStatus } from "@/server/server-status";
import { requireOperator } from "@/server/signed-in";

interface Props {
  params: Promise<{ projectId: string }>;
  children: ReactNode;
}

export default async function ProjectLayout({ params, children }: Props): Promise<ReactNode> {
  const { user, api } = await requireOperator();
  const [{ projectId }, { projects }, status] = await Promise.all([params, api.admin.listProjects(), serverStatus()]);
  const project = projects.find(({ id }) => id === projectId) ?? notFound();
  return (
    <Shell key={project.id} session={{ user, project, projects, status }} signOut={submitSignOut}>
      {children}
    </Shell>
  );
}
