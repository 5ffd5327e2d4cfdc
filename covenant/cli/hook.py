def run(host: str) -> int:
    raise NotImplementedError
