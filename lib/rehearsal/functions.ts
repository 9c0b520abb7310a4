import { devNull } from 'node:os';
import { join } from 'node:path';
import type { Deployment, Resource } from './deployment';
import { ExecutionEnvironment, type Host } from './execution-environment';
import type { AwsModel } from './model';
import type { Endpoint } from './model-network';
import type { SimulatedTime } from './simulated-time';

interface FunctionProperties {
  Handler: string;
  Role: string;
  Environment?: { Variables: Record<string, string> };
}

/** The reply as JSON, or the error as Lambda reports it to Step Functions. */
export type InvokeResult = { payload: string } | { error: string; cause: string };

export interface Invocation {
  /** The file in `lambdas/`. */
  code: string;
  payload: string;
}

export interface LogLine {
  code: string;
  message: unknown;
}

/** A deployment's Lambda functions: the bundles that would be uploaded, each on its own role's credentials. */
export class Functions {
  readonly logs: LogLine[] = [];
  /** Hosts that answer for themselves, such as the buckets behind presigned URLs. The model answers the rest. */
  readonly hosts = new Map<string, Endpoint>();
  /** Lets a test fail an invocation, or run it twice. */
  around?: (invocation: Invocation, invoke: () => Promise<InvokeResult>) => Promise<InvokeResult>;

  #functions: Resource<FunctionProperties>[] = [];
  readonly #environments = new Map<string, () => ExecutionEnvironment>();
  readonly #dist: string;
  readonly #region: string;
  readonly #model: AwsModel;
  readonly #time: SimulatedTime;

  constructor(deployment: Deployment, model: AwsModel, time: SimulatedTime, dist: string) {
    this.deploy(deployment);
    this.#dist = dist;
    this.#region = deployment.home.region;
    this.#model = model;
    this.#time = time;
  }

  deploy(deployment: Deployment): void {
    this.#functions = deployment.resources('AWS::Lambda::Function');
    this.#environments.clear();
  }

  /** An invocation takes no simulated time: the clock stands still until it is over. */
  invoke(nameOrArn: string, payload: string): Promise<InvokeResult> {
    const name = nameOrArn.split(':')[6] ?? nameOrArn;
    const found = this.#functions.find((candidate) => candidate.name === name);
    if (!found)
      return Promise.resolve({ error: 'Lambda.ResourceNotFoundException', cause: `Function not found: ${nameOrArn}` });
    const [code = ''] = found.properties.Handler.split('.');
    const environment = this.#environments.get(name) ?? this.#environmentOf(code, found.properties);
    this.#environments.set(name, environment);

    const invoke = async (): Promise<InvokeResult> => {
      const warm = environment();
      try {
        return { payload: JSON.stringify((await warm.invoke(JSON.parse(payload))) ?? null) };
      } catch (thrown) {
        const { name: errorType, message: errorMessage, stack } = thrown as Error;
        return {
          error: errorType,
          cause: JSON.stringify({ errorType, errorMessage, trace: stack?.split('\n') ?? [] }),
        };
      }
    };
    return this.#time.hold(this.around ? this.around({ code, payload }, invoke) : invoke());
  }

  #environmentOf(code: string, { Role, Environment }: FunctionProperties): () => ExecutionEnvironment {
    const { accessKeyId, secretAccessKey, sessionToken } = this.#model.credentialsFor(Role);
    const env = {
      ...Environment?.Variables,
      AWS_REGION: this.#region,
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
      AWS_SESSION_TOKEN: sessionToken,
      AWS_CONFIG_FILE: devNull,
      AWS_SHARED_CREDENTIALS_FILE: devNull,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    };
    const host: Host = {
      time: this.#time,
      endpoint: { handle: (request) => this.#endpointFor(request).handle(request) },
      log: (message) => void this.logs.push({ code, message }),
    };
    const bundle = join(this.#dist, 'lambdas', code, `${code}.js`);
    return () => ExecutionEnvironment.for(host, bundle, env);
  }

  #endpointFor({ hostname, path }: Parameters<Endpoint['handle']>[0]): Endpoint {
    return [...this.hosts].find(([address]) => `${hostname}${path}`.startsWith(`${address}/`))?.[1] ?? this.#model;
  }
}
