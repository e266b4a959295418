//! Programs and their kernels. Building stops at portable code; native code waits for a launch.

use std::collections::BTreeMap;
use std::sync::Arc;

use heddle_abi::{self as abi, Bytes, Failure, Header, Product, ProgramKind, Request};
use heddle_compile_client::Client;

use crate::check::Extent;
use crate::{Binary, BuildError, Device, DeviceKernel, Memory, check, log, trace};

#[derive(Clone)]
pub struct Program(Arc<Built>);

struct Built {
    binary: Binary,
    log: String,
    kernels: Vec<Kernel>,
    variables: Option<Memory>,
    /// The offset and size of each variable, by name.
    places: BTreeMap<String, (usize, usize)>,
}

impl Program {
    /// Compiles OpenCL C to an object or an executable.
    pub fn compile(
        device: &'static dyn Device,
        source: &[u8],
        options: &[String],
        headers: Vec<Header>,
        kind: ProgramKind,
    ) -> Result<Self, BuildError> {
        let source = Bytes::from(source);
        let request = Request::Compile { source, options: options.to_vec(), headers, kind };
        let (program, log) = build(&request)?;
        Self::new(device, Binary::of(&program, options), program, log)
    }

    /// Compiles SPIR-V to an object or an executable. `constants` has the bits of specialization
    /// constants, by their ids.
    pub fn from_spirv(
        device: &'static dyn Device,
        module: &[u8],
        constants: BTreeMap<u32, u64>,
        options: &[String],
        kind: ProgramKind,
    ) -> Result<Self, BuildError> {
        let module = Bytes::from(module);
        let request = Request::Spirv { module, constants, options: options.to_vec(), kind };
        let (program, log) = build(&request)?;
        Self::new(device, Binary::of(&program, options), program, log)
    }

    /// Links objects and libraries to a library or an executable.
    pub fn link(
        device: &'static dyn Device,
        inputs: &[&Binary],
        options: &[String],
        kind: ProgramKind,
    ) -> Result<Self, BuildError> {
        let (program, log) = build(&link_request(inputs, options, kind))?;
        Self::new(device, Binary::of(&program, options), program, log)
    }

    /// Links modules of PTX text to an executable, or only checks them if `kind` is `Object`.
    pub fn from_ptx(
        device: &'static dyn Device,
        modules: &[&[u8]],
        kind: ProgramKind,
    ) -> Result<Self, BuildError> {
        let modules = modules.iter().map(|&text| Bytes::from(text)).collect();
        let (program, log) = build(&Request::Ptx { modules, kind })?;
        Self::new(device, Binary::of(&program, &[]), program, log)
    }

    /// Makes an executable from a stored binary of any kind.
    pub fn from_binary(
        device: &'static dyn Device,
        binary: &Binary,
        options: &[String],
    ) -> Result<Self, BuildError> {
        let (program, log) = build(&link_request(&[binary], options, ProgramKind::Executable))?;
        // Keeping the same portable code finds the native code that the cache has for it.
        let binary = match binary.kind {
            ProgramKind::Executable => binary.clone(),
            ProgramKind::Object | ProgramKind::Library => Binary::of(&program, options),
        };
        Self::new(device, binary, program, log)
    }

    fn new(
        device: &'static dyn Device,
        binary: Binary,
        program: abi::Program,
        log: String,
    ) -> Result<Self, BuildError> {
        let abi::Program { kernels: mut descriptions, variables: layout, .. } = program;
        let variables = load_variables(device, &layout)?;
        if binary.kind != ProgramKind::Executable {
            descriptions.clear();
        }
        let place = |it: abi::Variable| (it.name, (it.offset as usize, it.size as usize));
        let extents = extents_to_check(&layout, variables.as_ref());
        let places = layout.list.into_iter().map(place).collect();
        let kernel = |description| {
            let (description, portable) = (Arc::new(description), binary.portable.clone());
            let source = KernelSource { description: Arc::clone(&description), portable };
            let (on_device, variables) = (device.kernel(source), variables.clone());
            Kernel(Arc::new(Loaded {
                device,
                description,
                on_device,
                variables,
                extents: extents.clone(),
            }))
        };
        let kernels = descriptions.into_iter().map(kernel).collect();
        Ok(Self(Arc::new(Built { binary, log, kernels, variables, places })))
    }

    pub fn log(&self) -> &str {
        &self.0.log
    }

    pub fn binary(&self) -> &Binary {
        &self.0.binary
    }

    /// Only an executable has any.
    pub fn kernels(&self) -> &[Kernel] {
        &self.0.kernels
    }

    /// The block that holds all variables of an executable, if it has any.
    pub fn variables(&self) -> Option<&Memory> {
        self.0.variables.as_ref()
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.0.places.keys().map(String::as_str)
    }

    pub fn variable(&self, name: &str) -> Option<Memory> {
        let &(offset, size) = self.0.places.get(name)?;
        Some(self.variables()?.view(offset, size))
    }
}

fn load_variables(
    device: &dyn Device,
    layout: &abi::Variables,
) -> Result<Option<Memory>, BuildError> {
    if layout.size == 0 {
        return Ok(None);
    }
    match device.load_variables(layout) {
        Ok(block) => {
            let block = Memory::owning(block, layout.size as usize);
            for variable in layout.list.iter().filter(|_| check::is_on()) {
                let start = block.address() + variable.offset;
                check::add(Extent { start, size: variable.size, ..Default::default() });
                block.on_destroy(move || check::mark_freed(start));
            }
            Ok(Some(block))
        }
        Err(cause) => {
            let log = format!("error: the program's variables do not fit: {cause}\n");
            Err(BuildError { failure: Failure::OutOfResources, log })
        }
    }
}

/// The names and extents of the variables in the order of their addresses, if checks are on.
fn extents_to_check(layout: &abi::Variables, block: Option<&Memory>) -> Arc<[(String, Extent)]> {
    let Some(block) = block.filter(|_| check::is_on()) else { return Arc::default() };
    let mut list = Vec::from_iter(layout.list.iter().map(|variable| {
        let (start, size) = (block.address() + variable.offset, variable.size);
        (variable.name.clone(), Extent { start, size, ..Extent::default() })
    }));
    list.sort_by_key(|(_, extent)| extent.start);
    list.into()
}

impl Binary {
    fn of(program: &abi::Program, options: &[String]) -> Self {
        let portable = program.portable.as_slice().into();
        Self { kind: program.kind, options: options.to_vec(), portable }
    }
}

/// A shared handle, which keeps the kernel's native code alive.
#[derive(Clone)]
pub struct Kernel(Arc<Loaded>);

struct Loaded {
    device: &'static dyn Device,
    description: Arc<abi::Kernel>,
    on_device: Box<dyn DeviceKernel>,
    variables: Option<Memory>,
    extents: Arc<[(String, Extent)]>,
}

impl Kernel {
    pub fn description(&self) -> &abi::Kernel {
        &self.0.description
    }

    /// The largest work-group that this kernel's private memory leaves room for.
    pub fn max_group_items(&self) -> u64 {
        self.on_device().max_group_items()
    }

    pub fn sub_group_size(&self) -> u32 {
        let usual = self.device().description().sub_group_size;
        self.description().required_sub_group_size.unwrap_or(usual)
    }

    /// Work-groups run best when their size is a multiple of this.
    pub fn preferred_multiple(&self) -> u64 {
        self.on_device().preferred_multiple()
    }

    /// The size of a work-group when a launch gives none.
    pub fn default_local_size(&self, global: [u64; 3]) -> [u64; 3] {
        match self.description().required_local_size {
            Some(size) => size.map(u64::from),
            None => self.on_device().choose_local_size(global),
        }
    }

    pub(crate) fn shared_description(&self) -> Arc<abi::Kernel> {
        self.0.description.clone()
    }

    pub(crate) fn device(&self) -> &'static dyn Device {
        self.0.device
    }

    pub(crate) fn variables(&self) -> Option<&Memory> {
        self.0.variables.as_ref()
    }

    pub(crate) fn variable_extents(&self) -> Arc<[(String, Extent)]> {
        self.0.extents.clone()
    }

    pub(crate) fn on_device(&self) -> &dyn DeviceKernel {
        &*self.0.on_device
    }
}

/// What a device makes a kernel's native code from.
pub struct KernelSource {
    description: Arc<abi::Kernel>,
    portable: Arc<[u8]>,
}

impl KernelSource {
    pub fn description(&self) -> &abi::Kernel {
        &self.description
    }

    pub fn generate_ptx(
        &self,
        variant: &abi::Variant,
        capability: u32,
    ) -> Result<abi::Ptx, BuildError> {
        let (portable, kernel) = (Bytes::from(&*self.portable), self.description.name.clone());
        log(format_args!("kernel {kernel} needs PTX for {variant:?}"));
        match ask(&Request::GeneratePtx { portable, kernel, variant: variant.clone(), capability })?
        {
            (Product::Ptx(ptx), _) => Ok(ptx),
            _ => Err(wrong_product()),
        }
    }

    pub fn generate(
        &self,
        variant: &abi::Variant,
        target: abi::Target,
    ) -> Result<abi::Image, BuildError> {
        let name = &self.description.name;
        log(format_args!("kernel {name} needs {target:?} code for {variant:?}"));
        let generate = |lowering| {
            let (portable, variant) =
                (Bytes::from(&*self.portable), abi::Variant { lowering, ..variant.clone() });
            ask(&Request::Generate { portable, kernel: name.clone(), variant, target })
        };
        let answer = generate(variant.lowering).or_else(|error| {
            if (error.failure, variant.lowering) != (Failure::Compiler, abi::Lowering::Best) {
                return Err(error);
            }
            // Serial code asks far less of the compiler, and a slow result beats none.
            log(format_args!(
                "kernel {name} runs serially, because its vector code failed: {error}"
            ));
            generate(abi::Lowering::Serial)
        });
        match answer? {
            (Product::Image(image), remarks) => {
                remarks.lines().for_each(|remark| log(format_args!("kernel {name}: {remark}")));
                Ok(image)
            }
            _ => Err(wrong_product()),
        }
    }
}

/// The size in bytes of each specialization constant of a SPIR-V module, by its id.
pub fn specialization_constants(module: &[u8]) -> Result<BTreeMap<u32, u32>, BuildError> {
    match ask(&Request::InspectSpirv { module: Bytes::from(module) })? {
        (Product::Constants(sizes), _) => Ok(sizes),
        _ => Err(wrong_product()),
    }
}

fn link_request(inputs: &[&Binary], options: &[String], kind: ProgramKind) -> Request {
    let inputs = inputs.iter().map(|input| Bytes::from(&*input.portable)).collect();
    Request::Link { inputs, options: options.to_vec(), kind }
}

fn build(request: &Request) -> Result<(abi::Program, String), BuildError> {
    match ask(request)? {
        (Product::Program(program), log) => Ok((program, log)),
        _ => Err(wrong_product()),
    }
}

fn ask(request: &Request) -> Result<(Product, String), BuildError> {
    let name = || match request {
        Request::Generate { kernel, .. } | Request::GeneratePtx { kernel, .. } => {
            format!("code for {kernel}")
        }
        Request::Link { .. } => "link".into(),
        _ => "compile".into(),
    };
    let response = trace::build(name, || Client::from_environment().send(request));
    match response.outcome {
        Ok(product) => Ok((product, response.log)),
        Err(failure) => Err(BuildError { failure, log: response.log }),
    }
}

fn wrong_product() -> BuildError {
    let log = "error: the compiler answered a different question\n".into();
    BuildError { failure: Failure::Compiler, log }
}
