const WIDTH = 32;
const SPECIAL_TOKENS = ["<unk>", "<s>", "</s>"];
const END = 2;
const TYPES = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 };

type Value = [type: number, bytes: Buffer];

const uint32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const uint64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value: string): Buffer => Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);
const count = (value: number): Value => [TYPES.uint32, uint32(value)];

function list(type: number, items: Buffer[]): Value {
  return [TYPES.array, Buffer.concat([uint32(type), uint64(items.length), ...items])];
}

function metadata(): Record<string, Value> {
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
  const tokenTypes = [2, 3, 3, ...bytes.map(() => 6)];
  return {
    "general.architecture": [TYPES.string, text("llama")],
    "llama.context_length": count(8192),
    "llama.embedding_length": count(WIDTH),
    "llama.feed_forward_length": count(WIDTH),
    "llama.block_count": count(1),
    "llama.attention.head_count": count(1),
    "llama.attention.layer_norm_rms_epsilon": [TYPES.float32, Buffer.from(Float32Array.of(1e-5).buffer)],
    "tokenizer.ggml.model": [TYPES.string, text("llama")],
    "tokenizer.ggml.tokens": list(TYPES.string, [...SPECIAL_TOKENS, ...bytes].map(text)),
    "tokenizer.ggml.token_type": list(TYPES.int32, tokenTypes.map(uint32)),
  };
}

function tensors(favourites: string): { name: string; shape: number[]; data: Float32Array }[] {
  const filled = (name: string, shape: number[], value: number) => {
    return { name: `${name}.weight`, shape, data: new Float32Array(shape.reduce((a, b) => a * b)).fill(value) };
  };
  const vocabulary = SPECIAL_TOKENS.length + 256;
  const output = filled("output", [WIDTH, vocabulary], 0);
  const liked = [...Buffer.from(favourites)].map((byte) => SPECIAL_TOKENS.length + byte);
  for (const [place, token] of [...liked, END].entries()) output.data[token * WIDTH] = 100 - place;
  const square = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"];
  return [
    filled("token_embd", [WIDTH, vocabulary], 1),
    ...["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map((name) => filled(name, [WIDTH], 1)),
    ...square.map((name) => filled(`blk.0.${name}`, [WIDTH, WIDTH], 0)),
    output,
  ];
}

/**
 * A GGUF model that llama.cpp really runs. Whatever it is asked, it writes the first character of `favourites` that it
 * is allowed to, so only a grammar can make it say anything well-formed.
 */
export function tinyLanguageModel(favourites: string): Buffer {
  const entries = Object.entries(metadata());
  const weights = tensors(favourites);
  const parts = [Buffer.from("GGUF"), uint32(3), uint64(weights.length), uint64(entries.length)];
  for (const [key, [type, bytes]] of entries) parts.push(text(key), uint32(type), bytes);
  let offset = 0;
  for (const { name, shape, data } of weights) {
    parts.push(text(name), uint32(shape.length), ...shape.map(uint64), uint32(0), uint64(offset));
    offset += data.byteLength;
  }
  const header = Buffer.concat(parts);
  const padding = Buffer.alloc((32 - (header.length % 32)) % 32);
  return Buffer.concat([header, padding, ...weights.map(({ data }) => Buffer.from(data.buffer))]);
}
