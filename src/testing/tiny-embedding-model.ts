const VOCABULARY = ["[UNK]", "bees", "honey", "cello"];
const FLOAT = 1;
const INT64 = 7;

function varint(value: number): number[] {
  return value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
}

/** A protobuf message, from its field numbers and values. */
function message(...fields: [number, number | string | Buffer][]): Buffer {
  const encoded = fields.map(([field, value]) => {
    if (typeof value === "number") return Buffer.from([...varint(field * 8), ...varint(value)]);
    const bytes = Buffer.from(value);
    return Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(bytes.length)]), bytes]);
  });
  return Buffer.concat(encoded);
}

function tensorPort(name: string, type: number, dimensions: string[]): Buffer {
  const shape = message(...dimensions.map((dimension): [number, Buffer] => [1, message([2, dimension])]));
  return message([1, name], [2, message([1, message([1, type], [2, shape])])]);
}

/** An ONNX graph of one lookup, which gives each word an axis of its own. The numbers are onnx.proto's fields. */
function lookupGraph(): Buffer {
  const size = VOCABULARY.length;
  const identity = Float32Array.from({ length: size * size }, (_, index) => Number(index % (size + 1) === 0));
  const graph = message(
    [1, message([1, "words"], [1, "input_ids"], [2, "last_hidden_state"], [4, "Gather"])],
    [2, "lookup"],
    [5, message([1, size], [1, size], [2, FLOAT], [8, "words"], [9, Buffer.from(identity.buffer)])],
    [11, tensorPort("input_ids", INT64, ["batch", "tokens"])],
    [12, tensorPort("last_hidden_state", FLOAT, ["batch", "tokens", "size"])],
  );
  return message([1, 8], [7, graph], [8, message([2, 13])]);
}

function json(value: object): Buffer {
  return Buffer.from(JSON.stringify(value));
}

/** The files of an embedding model that the real runtime loads. A text's vector counts its unknown words, bees, honey and cello. */
export function tinyEmbeddingModel(): Record<string, Buffer> {
  const vocab = Object.fromEntries(VOCABULARY.map((word, id) => [word, id]));
  return {
    "config.json": json({ model_type: "bert" }),
    "tokenizer_config.json": json({ tokenizer_class: "BertTokenizer", unk_token: "[UNK]" }),
    "tokenizer.json": json({
      added_tokens: [],
      normalizer: { type: "Lowercase" },
      pre_tokenizer: { type: "BertPreTokenizer" },
      post_processor: null,
      decoder: null,
      model: { type: "WordPiece", unk_token: "[UNK]", continuing_subword_prefix: "##", vocab },
    }),
    "onnx/model_quantized.onnx": lookupGraph(),
  };
}
