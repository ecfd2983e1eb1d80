import type { ReactNode } from "react";
import { submitSignOut } from "@/server/auth-actions";
import { requireOperator } from "@/server/signed-in";

export default async function HomePage(): Promise<ReactNode> {
  const { user, api } = await requireOperator();
  const { projects } = await api.admin.listProjects();
  return (
    <main>
      <h1>Soda</h1>
      <p>Signed in as {user.username}.</p>
      <h2>Projects</h2>
      <ul>
        {projects.map(({ id, name }) => (
          <li key={id}>
            {name} <code>{id}</code>
          </li>
        ))}
      </ul>
      <form action={submitSignOut}>
        <button type="submit">Sign out</button>
      </form>
    </main>
  );
}
