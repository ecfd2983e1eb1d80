import { redirect } from "next/navigation";
import { requireOperator } from "@/server/signed-in";

export default async function HomePage(): Promise<never> {
  const { projects } = await (await requireOperator()).api.admin.listProjects();
  redirect(`/projects/${projects[0]?.id}`);
}
