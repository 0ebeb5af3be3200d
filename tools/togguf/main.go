// Command togguf converts a SmolLM2 checkpoint from Hugging Face's layout to
// GGUF for `just live`. conda-forge's llama.cpp comes without a converter.
package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type modelConfig struct {
	Window    uint32  `json:"max_position_embeddings"`
	Width     uint32  `json:"hidden_size"`
	Layers    uint32  `json:"num_hidden_layers"`
	Inner     uint32  `json:"intermediate_size"`
	Heads     uint32  `json:"num_attention_heads"`
	KVHeads   uint32  `json:"num_key_value_heads"`
	Epsilon   float32 `json:"rms_norm_eps"`
	RopeTheta float32 `json:"rope_theta"`
	BOS       uint32  `json:"bos_token_id"`
	EOS       uint32  `json:"eos_token_id"`
}

type tokenizer struct {
	Added []struct{ ID int } `json:"added_tokens"`
	Model struct {
		Vocab  map[string]int
		Merges []string
	}
}

var tensorNames = strings.NewReplacer(
	"model.embed_tokens", "token_embd", "model.norm", "output_norm", "model.layers", "blk",
	"input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm",
	"self_attn.q_proj", "attn_q", "self_attn.k_proj", "attn_k",
	"self_attn.v_proj", "attn_v", "self_attn.o_proj", "attn_output",
	"mlp.gate_proj", "ffn_gate", "mlp.up_proj", "ffn_up", "mlp.down_proj", "ffn_down",
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: togguf MODEL_FOLDER OUT.gguf")
	}
	if err := convert(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func convert(dir, out string) error {
	var config modelConfig
	var words tokenizer
	if err := errors.Join(readJSON(dir, "config.json", &config), readJSON(dir, "tokenizer.json", &words)); err != nil {
		return err
	}
	tensors, err := readTensors(filepath.Join(dir, "model.safetensors"), config)
	if err != nil {
		return err
	}
	return writeGGUF(out, metadata(config, words), tensors)
}

func readJSON(dir, name string, into any) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func metadata(c modelConfig, words tokenizer) map[string]any {
	const normalToken, controlToken = 1, 3
	tokens := make([]string, len(words.Model.Vocab))
	kinds := make([]int32, len(tokens))
	for token, id := range words.Model.Vocab {
		tokens[id], kinds[id] = token, normalToken
	}
	for _, added := range words.Added {
		kinds[added.ID] = controlToken
	}
	return map[string]any{
		"general.architecture":                   "llama",
		"llama.context_length":                   c.Window,
		"llama.embedding_length":                 c.Width,
		"llama.block_count":                      c.Layers,
		"llama.feed_forward_length":              c.Inner,
		"llama.attention.head_count":             c.Heads,
		"llama.attention.head_count_kv":          c.KVHeads,
		"llama.attention.layer_norm_rms_epsilon": c.Epsilon,
		"llama.rope.freq_base":                   c.RopeTheta,
		"tokenizer.ggml.model":                   "gpt2",
		"tokenizer.ggml.pre":                     "smollm",
		"tokenizer.ggml.tokens":                  tokens,
		"tokenizer.ggml.token_type":              kinds,
		"tokenizer.ggml.merges":                  words.Model.Merges,
		"tokenizer.ggml.bos_token_id":            c.BOS,
		"tokenizer.ggml.eos_token_id":            c.EOS,
		"tokenizer.ggml.add_bos_token":           false,
	}
}

func readTensors(path string, c modelConfig) ([]tensor, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	var index map[string]struct {
		Dtype   string
		Shape   []uint64
		Offsets [2]uint64 `json:"data_offsets"`
	}
	if err := json.Unmarshal(file[8:end], &index); err != nil {
		return nil, err
	}
	delete(index, "__metadata__")
	var tensors []tensor
	for _, name := range slices.Sorted(maps.Keys(index)) {
		entry := index[name]
		if entry.Dtype != "BF16" {
			return nil, fmt.Errorf("%s is %s, and only BF16 is converted", name, entry.Dtype)
		}
		t := tensor{tensorNames.Replace(name), entry.Shape, typeBF16, file[end+entry.Offsets[0] : end+entry.Offsets[1]]}
		switch {
		case len(t.shape) == 1:
			t.kind, t.data = typeF32, widen(t.data)
		case strings.Contains(t.name, "attn_q"), strings.Contains(t.name, "attn_k"):
			t.data = pairRows(t.data, int(t.shape[1])*2, int(c.Width/c.Heads))
		}
		tensors = append(tensors, t)
	}
	return tensors, nil
}

// widen turns BF16 into F32, of which it is the upper half.
func widen(data []byte) []byte {
	var wide []byte
	for value := range slices.Chunk(data, 2) {
		wide = append(wide, 0, 0, value[0], value[1])
	}
	return wide
}

// pairRows interleaves the halves of each head: llama.cpp rotates neighbouring
// rows, where the checkpoint rotates a row with its twin in the other half.
func pairRows(data []byte, rowBytes, headRows int) []byte {
	paired := make([]byte, 0, len(data))
	for head := range slices.Chunk(data, rowBytes*headRows) {
		for first, second := 0, len(head)/2; second < len(head); first, second = first+rowBytes, second+rowBytes {
			paired = append(paired, head[first:first+rowBytes]...)
			paired = append(paired, head[second:second+rowBytes]...)
		}
	}
	return paired
}
