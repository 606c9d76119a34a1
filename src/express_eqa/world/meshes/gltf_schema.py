"""The part of glTF 2.0's JSON that we read."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic import NonNegativeInt as Index
from pydantic.alias_generators import to_camel

from express_eqa.world.meshes.parts import Wrap

_Item = TypeVar("_Item")
Name = Annotated[str, BeforeValidator(lambda value: "" if value is None else str(value))]


def pick(items: Sequence[_Item], index: int, kind: str) -> _Item:
    if index >= len(items):
        raise ValueError(f"it refers to {kind} {index} but has only {len(items)}")
    return items[index]


class _Json(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, allow_inf_nan=False)


def _extension(*names: str) -> AliasChoices:
    return AliasChoices(*(AliasPath("extensions", name) for name in names))


class Buffer(_Json):
    uri: str | None = None


class Span(_Json):
    buffer: Index
    byte_offset: Index = 0
    byte_length: Index


class Meshopt(Span):
    byte_stride: int = Field(ge=1, le=256)
    count: Index
    mode: str
    filter: str = "NONE"


class BufferView(Span):
    byte_stride: int = Field(0, ge=0, le=256)
    meshopt: Meshopt | None = Field(
        None, validation_alias=_extension("EXT_meshopt_compression", "KHR_meshopt_compression")
    )


class SparseValues(_Json):
    buffer_view: Index
    byte_offset: Index = 0


class SparseIndices(SparseValues):
    component_type: Literal[5121, 5123, 5125]


class Sparse(_Json):
    count: Index
    indices: SparseIndices
    values: SparseValues


class Accessor(_Json):
    buffer_view: Index | None = None
    byte_offset: Index = 0
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    normalized: bool = False
    count: Index
    type: str
    sparse: Sparse | None = None


class Draco(_Json):
    buffer_view: Index
    attributes: dict[str, Index]


class Primitive(_Json):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: int = 4
    draco: Draco | None = Field(None, validation_alias=_extension("KHR_draco_mesh_compression"))


class Mesh(_Json):
    name: Name = ""
    primitives: tuple[Primitive, ...] = ()


class Instancing(_Json):
    attributes: dict[str, Index]


class Node(_Json):
    name: Name = ""
    mesh: Index | None = None
    children: tuple[Index, ...] = ()
    matrix: tuple[float, ...] | None = Field(None, min_length=16, max_length=16)
    translation: tuple[float, float, float] = (0, 0, 0)
    rotation: tuple[float, float, float, float] = (0, 0, 0, 1)
    scale: tuple[float, float, float] = (1, 1, 1)
    instancing: Instancing | None = Field(None, validation_alias=_extension("EXT_mesh_gpu_instancing"))


class Scene(_Json):
    nodes: tuple[Index, ...] = ()


class UvTransform(_Json):
    offset: tuple[float, float] = (0, 0)
    rotation: float = 0
    scale: tuple[float, float] = (1, 1)
    tex_coord: Index | None = None


class TextureUse(_Json):
    index: Index
    tex_coord: Index = 0
    transform: UvTransform | None = Field(None, validation_alias=_extension("KHR_texture_transform"))


class BaseColour(_Json):
    factor: tuple[float, float, float, float] = Field(
        (1, 1, 1, 1), validation_alias=AliasChoices("baseColorFactor", "diffuseFactor")
    )
    texture: TextureUse | None = Field(
        None, validation_alias=AliasChoices("baseColorTexture", "diffuseTexture")
    )


class Material(_Json):
    name: Name = ""
    base: BaseColour = Field(
        BaseColour(),
        validation_alias=AliasChoices(
            AliasPath("extensions", "KHR_materials_pbrSpecularGlossiness"), "pbrMetallicRoughness"
        ),
    )
    emissive_texture: TextureUse | None = None
    double_sided: bool = False
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    unlit: _Json | None = Field(None, validation_alias=_extension("KHR_materials_unlit"))
    transmission: float = Field(
        0, validation_alias=AliasPath("extensions", "KHR_materials_transmission", "transmissionFactor")
    )


class Texture(_Json):
    sampler: Index | None = None
    source: Index | None = Field(
        None,
        validation_alias=AliasChoices(
            "source",
            *(
                AliasPath("extensions", name, "source")
                for name in (
                    "GOOGLE_texture_basis",
                    "KHR_texture_basisu",
                    "EXT_texture_webp",
                    "EXT_texture_avif",
                )
            ),
        ),
    )


class Sampler(_Json):
    mag_filter: int | None = None
    min_filter: int | None = None
    wrap_s: Wrap = Wrap.REPEAT
    wrap_t: Wrap = Wrap.REPEAT


class Image(_Json):
    uri: str | None = None
    buffer_view: Index | None = None


class Document(_Json):
    version: str = Field(pattern=r"^2\.", validation_alias=AliasPath("asset", "version"))
    extensions_required: tuple[str, ...] = ()
    scene: Index = 0
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    materials: tuple[Material, ...] = ()
    textures: tuple[Texture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    images: tuple[Image, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
