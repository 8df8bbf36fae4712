"""The bundled models, as seeded generators. Listing them imports nothing heavy."""

DESCRIPTIONS = {
    "soundstream": "Stand-in for the streaming SoundStream encoder, 16x8, random weights",
    "soundstream_decoder": "Stand-in for the streaming SoundStream decoder, 16x8, random weights",
    "kws": "MLPerf Tiny keyword spotting (DS-CNN), int8, random weights",
    "resnet": "MLPerf Tiny image classification (ResNet-8), int8, random weights",
    "vww": "MLPerf Tiny visual wake words (MobileNetV1), int8, random weights",
    "ad": "MLPerf Tiny anomaly detection (autoencoder), int8, random weights",
}


def generate(name: str) -> bytes:
    """The `.tflite` file of a model in `DESCRIPTIONS`. It is the same on every call."""
    from kbench.model.writer import write_model

    from . import mlperf_tiny, soundstream

    architectures = {
        "soundstream": soundstream.encoder,
        "soundstream_decoder": soundstream.decoder,
        "kws": mlperf_tiny.keyword_spotting,
        "resnet": mlperf_tiny.resnet,
        "vww": mlperf_tiny.visual_wake_words,
        "ad": mlperf_tiny.anomaly_detection,
    }
    return write_model(architectures[name]())
