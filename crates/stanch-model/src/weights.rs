//! Reading a model file in place.

use safetensors::SafeTensors;

/// Raised whenever the tensors, the tokenizer or the canonical form change in a way that needs retraining.
const FORMAT: &str = "stanch-model-2";

/// A model file. The files are part of the build, so a fault in one is a bug and panics.
pub struct Weights(SafeTensors<'static>);

impl Weights {
    pub fn open(file: &'static [u8]) -> Self {
        let weights =
            Self(SafeTensors::deserialize(file).expect("a model file is in safetensors format"));
        assert_eq!(
            weights.bytes("format"),
            FORMAT.as_bytes(),
            "the model was trained for another format"
        );
        weights
    }

    pub fn bytes(&self, name: &str) -> &'static [u8] {
        self.0.tensor(name).unwrap_or_else(|error| panic!("model tensor {name}: {error}")).data()
    }

    pub fn floats(&self, name: &str) -> Vec<f32> {
        self.bytes(name).as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
    }
}
