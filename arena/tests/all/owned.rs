//! Owned values go when their last owner does, and calls take a handle in any form.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Mat4, UVec4};
use uniform_arena::reflect::{Record, Schema};
use uniform_arena::{Access, Arena, Batch, Error, Group, Handle, Owned, Result, Shape, field};

use crate::support::{Gpu, value};

fn schema() -> Schema {
    Schema::from_wgsl("struct Fog { far: f32 }", "Fog").unwrap()
}

#[test]
fn a_value_dropped_on_another_thread_is_drawn_until_the_next_frame() {
    let gpu = Gpu::noop();
    let mut arena = gpu.fixed_arena(2);
    let owned = arena.insert_owned(&value(1)).unwrap();
    let handle = owned.handle();
    let mut encoder = gpu.encoder();
    arena.flush().unwrap();
    let drawn = gpu.draw(&mut encoder, &arena, handle);

    std::thread::spawn(|| drop(owned)).join().unwrap();
    arena.insert(&value(2)).unwrap();
    assert!(matches!(arena.insert(&value(3)), Err(Error::Full { .. })));
    arena.flush().unwrap();
    gpu.submit(encoder);
    assert_eq!(drawn.value(), value(1));

    arena.begin_frame();
    assert!(matches!(arena.offset(handle), Err(Error::Stale { .. })));
    arena.insert(&value(3)).unwrap();
}

#[test]
fn a_value_lives_until_its_last_clone_and_its_last_group_are_dropped() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let entries = &[Shape::of::<UVec4>().fixed_layout_entry(0, wgpu::ShaderStages::COMPUTE)];
    let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries };
    let layout = gpu.device.create_bind_group_layout(&descriptor);
    for last in 0..5 {
        let owned = arena.insert_owned(&value(1)).unwrap();
        let handle = owned.handle();
        let mut owners: Vec<Box<dyn Send>> = vec![
            Box::new(owned.clone()),
            Box::new(arena.own(&owned).unwrap()),
            Box::new(Group::new(&layout).value(0, &owned)),
            Box::new(Group::new(&layout).value(0, owned.clone())),
            Box::new(owned),
        ];
        let last = owners.swap_remove(last);
        drop(owners);
        arena.begin_frame();
        assert!(arena.contains(handle));
        drop(last);
        arena.begin_frame();
        assert!(!arena.contains(handle));
    }
}

#[test]
fn an_owner_that_outlives_its_value_or_its_arena_removes_nothing_else() {
    let mut arena = Gpu::noop().fixed_arena(1);
    for end in
        [|arena: &mut Arena, it| arena.remove(it).unwrap(), |arena: &mut Arena, _| arena.clear()]
    {
        let owned = arena.insert_owned(&value(1)).unwrap();
        end(&mut arena, owned.handle());
        arena.begin_frame();
        let successor = arena.insert_owned(&value(2)).unwrap();
        drop(owned);
        arena.begin_frame();
        assert_eq!((arena.contains(&successor), arena.len()), (true, 1));
        drop(successor);
        arena.begin_frame();
    }
    let owned = arena.insert_owned(&value(3)).unwrap();
    drop(arena);
    assert!(matches!(Gpu::noop().arena().offset(owned), Err(Error::Foreign { .. })));
}

#[test]
fn batches_prefixes_and_records_can_be_owned_and_pushes_cannot() -> Result<()> {
    let mut arena = Gpu::noop().arena();
    let batch = arena.insert_batch(&arena.batch_layout(4096)?, 4)?;
    let batch: Owned<Batch<UVec4>> = arena.own(batch)?;
    let prefix = arena.insert_prefix(&[Mat4::IDENTITY])?;
    let prefix: Owned<[Mat4; 8]> = arena.own(prefix)?;
    let record = arena.insert_record(&schema())?;
    let record: Owned<Record> = arena.own(record)?;

    arena.write_batch(&batch, [value(1), value(2)])?;
    assert_eq!(arena.bytes(&batch)?.len(), 32);
    arena.begin_frame();
    assert_eq!(arena.len(), 3);
    drop((batch, prefix, record));
    arena.begin_frame();
    assert_eq!(arena.len(), 0);

    let pushed = arena.push(&value(1))?;
    assert!(matches!(arena.own(pushed), Err(Error::RemovedPush { .. })));
    Ok(())
}

#[test]
#[expect(clippy::needless_borrows_for_generic_args)]
fn calls_take_values_references_and_owners_alike() -> Result<()> {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let owned = Arc::new(arena.insert_owned(&[value(0); 2])?);
    let handle = owned.handle();
    arena.set(&handle, &[value(1); 2])?;
    assert!(!arena.set_if_changed(&owned, &[value(1); 2])?);
    arena.writer().set(&owned, &[value(2); 2])?;
    arena.set_field(&&handle, field!([UVec4; 2], [1]), &value(3))?;
    assert_eq!(arena.bytes(&owned)?, bytemuck::bytes_of(&[2, 1, 2, 3, 3, 1, 2, 3]));

    let batch = arena.insert_batch(&arena.batch_layout(4096)?, 4)?;
    arena.resize_batch(&batch, 3)?;
    arena.set_element(&batch, 2, &value(4))?;
    assert_eq!((arena.batch_chunks(&batch, 2)?.len(), arena.batch_len(&batch)?), (2, 3));
    let windows: Vec<_> = arena.windows(&batch, Access::Uniform)?.collect();
    let record = Rc::new(RefCell::new(arena.insert_record(&schema())?));

    arena.set_prefix(&owned, &[value(5)])?;
    arena.set_named(&owned, "[1].x", &6_u32)?;
    assert_eq!(arena.get(&owned)?, [value(5), value(6)]);
    assert_eq!(Record::from(&*owned), Record::from(&handle));
    arena.set_named(&record.borrow(), "far", &2.0)?;
    let migrated = arena.migrate(&record.borrow(), &schema())?;
    let migrated = arena.own(migrated)?;
    assert_eq!(arena.get_named(&migrated, "far"), Ok(2.0));
    arena.remove(migrated)?;

    let mut encoder = gpu.encoder();
    let mut pass = encoder.begin_compute_pass(&Default::default());
    arena.bind(&mut pass, 0, &handle)?;
    arena.bind(&mut pass, 0, &owned)?;
    arena.bind(&mut pass, 0, &windows[0])?;
    arena.bind(&mut pass, 0, record.borrow())?;
    arena.remove(record.borrow().clone())?;
    arena.remove(&batch)?;
    arena.remove(&owned)?;
    assert!(arena.is_empty());
    Ok(())
}

#[test]
fn a_handle_still_decides_the_type_of_its_call() -> Result<()> {
    let mut arena = Gpu::noop().arena();
    let handle = arena.insert(&value(0))?;
    arena.set::<UVec4>(handle, &value(1))?;
    arena.set(handle, &Default::default())?;
    arena.set(handle, &Rc::new(value(2)))?;
    let set: fn(&mut Arena, Handle<UVec4>, &UVec4) -> Result<()> = Arena::set::<UVec4>;
    set(&mut arena, handle, &value(3))?;
    assert_eq!(arena.bytes(handle)?[0], 3);

    // The windows borrow neither the arena nor the batch.
    let windows = {
        let batch = arena.insert_batch(&arena.batch_layout(4096)?, 4)?;
        arena.write_batch::<UVec4>(batch, [value(1)])?;
        arena.windows::<UVec4>(batch, Access::Uniform)?
    };
    arena.clear();
    assert_eq!(windows.len(), 1);
    Ok(())
}
