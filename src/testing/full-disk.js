// Loaded with --import. While the file that FULL_DISK names exists, each write to a path that holds its text finds no room.
import fs from "node:fs";

const { openSync, writeSync } = fs;
const paths = new Map();

fs.openSync = (path, ...rest) => {
  const descriptor = openSync(path, ...rest);
  paths.set(descriptor, String(path));
  return descriptor;
};

fs.writeSync = (descriptor, ...rest) => {
  const full = fs.existsSync(process.env.FULL_DISK) && fs.readFileSync(process.env.FULL_DISK, "utf8");
  if (full && paths.get(descriptor)?.includes(full)) throw Object.assign(new Error("No room"), { code: "ENOSPC" });
  return writeSync(descriptor, ...rest);
};
