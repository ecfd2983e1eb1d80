import { NotesPage } from "@/dashboard/notes/notes-page";

export const metadata = { title: "Notes" };

export default NotesPage;
