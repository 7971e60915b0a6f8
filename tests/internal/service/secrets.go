package service

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
)

// newCrypter has a key of its own, so that one stack's ciphertext is of no use in another.
func newCrypter() config.Crypter {
	key := sha256.Sum256([]byte(rand.Text()))
	return config.NewSymmetricCrypter(key[:])
}

func (s *stack) encrypt(r request) (any, error) {
	var asked apitype.EncryptValueRequest
	if err := json.Unmarshal(r.body, &asked); err != nil {
		return nil, err
	}
	ciphertext, err := s.crypter.EncryptValue(r.Context(), string(asked.Plaintext))
	return apitype.EncryptValueResponse{Ciphertext: []byte(ciphertext)}, err
}

func (s *stack) decrypt(r request) (any, error) {
	var asked apitype.DecryptValueRequest
	if err := json.Unmarshal(r.body, &asked); err != nil {
		return nil, err
	}
	plaintext, err := s.crypter.DecryptValue(r.Context(), string(asked.Ciphertext))
	return apitype.DecryptValueResponse{Plaintext: []byte(plaintext)}, err
}

func (s *stack) decryptBatch(r request) (any, error) {
	var asked apitype.BatchDecryptRequest
	if err := json.Unmarshal(r.body, &asked); err != nil {
		return nil, err
	}
	reply := apitype.BatchDecryptResponse{Plaintexts: map[string][]byte{}}
	for _, ciphertext := range asked.Ciphertexts {
		plaintext, err := s.crypter.DecryptValue(r.Context(), string(ciphertext))
		if err != nil {
			return nil, err
		}
		reply.Plaintexts[base64.StdEncoding.EncodeToString(ciphertext)] = []byte(plaintext)
	}
	return reply, nil
}
