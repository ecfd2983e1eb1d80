import { type Command, Option } from "commander";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function dataCommand(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .requiredOption("--dataset <name>", "the dataset, usually your own id for an end user")
    .option("--url <url>", "the server, in place of MEMORY_SODA_BASE_URL (default: http://localhost:3004)")
    .addHelpText("after", "\nIt goes through the running server, with the key in MEMORY_SODA_API_KEY.");
}

/** The commands that handle a dataset. */
export function addDataCommands(program: Command): void {
  dataCommand(
    program,
    "import <path...>",
    "import chat history, an export, an archive, or documents and folders as notes",
  )
    .addOption(
      new Option("--as <kind>", "how to read it, if not by its name and content").choices(["notes", "history"]),
    )
    .option("--prefix <text>", "for notes: goes before each key, such as handbook/")
    .option("--prune", "for notes: delete those whose files have left the folder")
    .option("--overwrite", "for notes: replace those that were edited in Soda, or came from elsewhere")
    .addOption(new Option("--date-order <order>", "how to read 01/02/2024").choices(["dmy", "mdy", "ymd"]))
    .option("--timezone <zone>", "for times with no offset, such as Europe/Tallinn or -07:00 (default: UTC)")
    .option("--role <name=role>", "the role of a speaker, such as Alice=user; repeat it for others", collect)
    .option("--thread <key>", "the thread for messages that name none")
    .option("--tag <tag>", "a tag for the notes or the new threads; repeat it for more", collect)
    .option("--user <id>", "in a file of several users, the one to import")
    .option("--encoding <name>", "such as windows-1252 (default: UTF-8, or what a byte order mark says)")
    .option("--skip-unreadable", "import the rest, and list what could not be read")
    .option("--dry-run", "store nothing, and say what would be imported")
    .action(async (paths: string[], options) => (await import("./import")).importPaths(paths, options));

  dataCommand(program, "export [file]", "write an archive of a dataset to a file, or to standard output").action(
    async (file: string | undefined, options) => (await import("./export")).exportArchive(file, options),
  );

  dataCommand(program, "recall [query...]", "print what is remembered that bears on a query")
    .option("--max-tokens <count>", "fill the block up to this many tokens", Number)
    .option("--as-of <time>", "answer as Soda would have then")
    .option("--valid-at <time>", "answer with what held then")
    .option("--scope <scope>", "recall in a scope, such as support/run-7")
    .option("--shared <dataset>", "another dataset whose notes are recalled too; repeat it for more", collect)
    .option("--json", "print the whole answer, with its facts, quotes and notes")
    .action(async (words: string[], options) => (await import("./recall")).recall(words, options));
}
